import pytest

torch = pytest.importorskip("torch")

# Not importorskip: a wheel without the extension must fail these tests.
from compatshim.kernel.cpu import _native, back_end  # noqa: E402


@pytest.fixture(params=_native.instruction_sets(), scope="module")
def every_instruction_set(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(back_end, "INSTRUCTION_SET", request.param)
        yield


@pytest.fixture(autouse=True)
def repeatable():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def kernel_calls(monkeypatch):
    """The names of the extension's functions, as they are called."""
    calls = []
    for name in ("forward", "backward"):

        def spy(*args, name=name, real=getattr(_native, name)):  # noqa: B008
            calls.append(name)
            return real(*args)

        monkeypatch.setattr(_native, name, spy)
    return calls
