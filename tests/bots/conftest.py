import pytest
from bots.support_header import Header, JavaClass, awkward_model

import counterplay as cp


@pytest.fixture(scope="session")
def header(tmp_path_factory):
    return Header(cp.load_model(), tmp_path_factory.mktemp("bundled"))


@pytest.fixture(scope="session")
def awkward_header(tmp_path_factory):
    return Header(awkward_model(), tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    return JavaClass(cp.load_model(), tmp_path_factory.mktemp("java"))


@pytest.fixture(scope="session")
def awkward_java(tmp_path_factory):
    return JavaClass(awkward_model(), tmp_path_factory.mktemp("awkward_java"))


@pytest.fixture(params=["header", "java"])
def exported(request):
    """The bundled model in C, and in Java."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["header", "java", "awkward_header", "awkward_java"])
def any_exported(request):
    return request.getfixturevalue(request.param)
