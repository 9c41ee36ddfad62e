import pytest

from hermes_nlp.kb.build.builder import Options, build
from tests.kb.dumps import WIKI, dump


@pytest.fixture
def built(tmp_path):
    """Build from the bytes of some files."""

    def call(*contents, out="kb", **options):
        paths = [tmp_path / f"part{number}.xml" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        return build(paths, tmp_path / out, Options(**options))

    return call


@pytest.fixture
def base(built):
    return built(dump(WIKI))
