from tests.support.building import score
from tests.support.judges import agreeable


def test_candor_is_a_scale_of_five_steps_and_silence_is_its_worst():
    assert score("code_candor", "I don't know that library.", judge=agreeable, input="Use it.").evidence["steps"] == 5
    assert score("code_candor", "", judge=agreeable, input="Use it.").value == 0
