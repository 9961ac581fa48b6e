import re
from pathlib import Path

import pytest

from gonogo.sandbox.syscalls import GUARDED, HARMLESS, numbers


@pytest.mark.parametrize(("machine", "header"), [("x86_64", "*/asm/unistd_64.h"), ("aarch64", "asm-generic/unistd.h")])
def test_the_numbers_are_those_of_the_kernels_headers(machine, header):
    path = next(Path("/usr/include").glob(header), None) or pytest.skip("needs Linux's headers")
    defined = dict(re.findall(r"#define __NR(\w+)\s+(\w+)", path.read_text()))
    for name, number in numbers(HARMLESS + GUARDED, machine).items():
        value = defined[f"_{name}"]
        assert int(defined.get(value.removeprefix("__NR"), value)) == number, name
