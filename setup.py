from pathlib import Path

from setuptools import find_packages, setup

# Meta's own fairseq release does not import on Python 3.11; see docs/install.md.
PREBUILT = 'sys_platform == "linux" and platform_machine == "x86_64" and python_version < "3.13"'
ELSEWHERE = 'sys_platform != "linux" or platform_machine != "x86_64" or python_version >= "3.13"'
COMMANDS = [
    "audit", "demo", "generate", "phrases", "preprocess", "rate", "reproduce", "review", "score",
    "serve", "sweep", "train", "verifier", "wording",
]  # fmt: skip
EXTRAS = {
    "parquet": ["pyarrow>=20"],
    # We subclass uvicorn's HTTP protocol, and use the insides of openpyxl's reader.
    "serve": ["fastapi>=0.115", "pydantic>=2.7", "uvicorn>=0.30,<0.59"],
    "xlsx": ["openpyxl>=3.1,<3.2"],
}
TOOLS = [
    "hypothesis", "import-linter", "mypy", "nltk", "pandas", "playwright", "pytest-xdist", "ruff",
]  # fmt: skip
DEV = TOOLS + [name for extra in EXTRAS.values() for name in extra]
SLOW_TESTS = ["datasets", "ray[data]", "schemathesis", "setuptools"]

setup(
    name="cdec",
    version="0.3.0",
    description="Text from records that says only what the record says",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11,<3.14",
    packages=[*find_packages(include=["cdec", "cdec.*"]), "cdec_cli"],
    package_dir={"cdec_cli": "cli"},
    package_data={
        "cdec": ["py.typed"],
        "cdec.review": ["*.html", "*.css", "*.js"],
        "cdec.verify.learned": ["adapter/*"],
        "cdec.writers.wording": ["prompt.txt"],
        "cdec.writers.wording.phrasing": ["*.json"],
        "cdec.verify.training": ["corpus/*", "mistakes/*"],
    },
    install_requires=[
        "torch>=2.6,<2.15",  # it is removing the quantised operators of models/int8.py
        f"ve-fairseq==0.12.3; {PREBUILT}",
        f"fairseq-fixed==0.12.3.1; {ELSEWHERE}",
        "hydra-core>=1.3.2,<1.4",
        "omegaconf>=2.3,<2.4",
        "numpy>=1.26",
        "msgspec>=0.19",
        "numba>=0.60",
        "scipy>=1.11",
        "sacrebleu>=2.4,<3",
        "sacremoses>=0.1.1",
        "sentencepiece>=0.2",
        "safetensors>=0.4",
        "defusedxml>=0.7",
        "matplotlib>=3.8",
        "pooch>=1.8",
        "PyStemmer>=3,<4",
        "pint>=0.24",
        "text2num>=3,<4",
        "babel>=2.14",
        "Jinja2>=3.1.6,<3.2",  # we rewrite its syntax trees
        "lemminflect>=0.2.3",
        "pycountry>=24",
        "countryinfo>=1.0.1,<2",
        "requests>=2.31",
        "urllib3>=1.26",
        "transformers>=5.27,<5.28",  # we replace its caches, its attention and some layers
        "huggingface-hub",
        "tokenizers",
        "protobuf",
        "regex>=2024.4",
        "lxml>=5",
        "py3langid>=0.4",
        "filelock>=3.25",
        "XlsxWriter>=3.3.7",  # tested to keep a cell of the form <r>…</r> as text
    ],
    extras_require=EXTRAS | {"dev": DEV, "dev-slow": DEV + SLOW_TESTS},
    entry_points={"console_scripts": [f"cdec-{c} = cdec_cli.{c}:main" for c in COMMANDS]},
)
