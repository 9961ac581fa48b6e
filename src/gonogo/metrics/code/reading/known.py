"""What cannot be learnt from the libraries on this machine."""

LIBRARIES = frozenset(
    """
    Bio Crypto IPython MySQLdb OpenSSL PIL PyPDF2 PyQt5 PyQt6 PySide6 accelerate aiofiles aiohttp airflow alembic altair
    anthropic anyio arrow astropy asyncpg attr attrs azure bcrypt bokeh boto3 botocore bs4 cachetools catboost celery
    cffi chardet click colorama cryptography cv2 cvxpy dash dask datasets dateutil discord django docker docx dotenv
    duckdb elasticsearch faiss faker fastapi fitz flask flask_cors flask_login flask_sqlalchemy flask_wtf folium gensim
    geopandas geopy gevent git google gradio graphviz grpc gymnasium h5py httpx huggingface_hub hypothesis imageio jax
    jinja2 joblib jsonschema jwt kafka keras kivy kubernetes langchain librosa lightgbm loguru lxml markdown marshmallow
    matplotlib mlflow mock more_itertools mpl_toolkits mpmath msgpack mysql networkx nltk numba numpy onnx onnxruntime
    openai openpyxl orjson packaging pandas paramiko passlib pika pkg_resources playwright plotly polars psutil psycopg
    psycopg2 pyarrow pyautogui pydantic pygame pygments pymongo pymysql pyodbc pypdf pyspark pytesseract pytest pytz
    qrcode ray redis regex reportlab requests rich scipy scrapy seaborn selenium sentence_transformers serial setuptools
    shapely six skimage sklearn sortedcontainers spacy sqlalchemy starlette statsmodels streamlit stripe sympy tabulate
    tenacity tensorflow textblob tiktoken toml tomli torch torchaudio torchvision tornado tqdm transformers trio twilio
    twisted typer typing_extensions ujson urllib3 uvicorn watchdog websockets werkzeug win32api win32com wordcloud
    wtforms wx xarray xgboost xlrd xlsxwriter xmltodict yaml zmq
    """.split()  # noqa: SIM905
)
"""The import names of widely used libraries. One of these that is absent is not installed, and not invented."""

DEPRECATED = {
    "datetime.datetime.utcnow": "since Python 3.12; use datetime.now(timezone.utc)",
    "datetime.datetime.utcfromtimestamp": "since Python 3.12; use datetime.fromtimestamp(seconds, timezone.utc)",
    "tempfile.mktemp": "since Python 2.3; use mkstemp or NamedTemporaryFile",
    "asyncio.iscoroutinefunction": "since Python 3.14; use inspect.iscoroutinefunction",
    "asyncio.get_event_loop_policy": "since Python 3.14",
    "asyncio.set_event_loop_policy": "since Python 3.14",
    **{f"ast.{name}": "since Python 3.8; use ast.Constant" for name in ("Num", "Str", "Bytes", "NameConstant")},
}
"""Deprecations in the standard library that inspection misses: in compiled code, or newer than the interpreter."""
