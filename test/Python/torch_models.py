# REQUIRES: pytest, torch
# RUN: %pytest %s
"""`pane.torch.accelerate`, against the models that it is given."""

import copy
import functools
import inspect
import io
import pickle
import subprocess
import sys

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch_checks import DEVICES, ops_of_pane, take_any_size  # noqa: F401

import pane.torch

COMPILES_MODES = torch.__version__ >= "2.6"


class Net(nn.Module):
    """It pools with modules, and with a function."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 6, 3), nn.BatchNorm2d(6), nn.MaxPool2d(3, 2, 1))
        self.smooth = nn.AvgPool2d(3, 1, 1)

    def forward(self, x, scale: int = 1):
        return functional.max_pool2d(self.smooth(self.stem(x)), 3, 2, 1) * scale


FORWARD = ["max_pool", "avg_pool", "max_pool"]
STEP = [*FORWARD, "max_pool_backward", "avg_pool_backward", "max_pool_backward"]


def make_images(size=38):
    return torch.randn(2, 3, size, size + 2)


def train(model, x):
    result = model(x)
    return result, torch.autograd.grad(result.square().mean(), list(model.parameters()))


def make_pair(kind=Net):
    model = kind()
    return pane.torch.accelerate(copy.deepcopy(model)), model


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_step_gives_the_same(layout, device):
    fast, model, x = (
        each.to(device, memory_format=layout) for each in (*make_pair(), make_images())
    )
    with ops_of_pane() as names:
        results = train(fast, x)
    assert names == STEP
    torch.testing.assert_close(results, train(model, x))
    assert results[0].is_contiguous(memory_format=layout)


def test_a_step_under_autocast():
    (fast, model), x = make_pair(), make_images()
    with torch.autocast("cpu"), ops_of_pane() as names:
        torch.testing.assert_close(fast(x), model(x))
    assert names == FORWARD


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_inference_notes_no_choices(mode):
    (fast, model), x = make_pair(), make_images()
    with mode(), ops_of_pane() as names:
        torch.testing.assert_close(fast(x, scale=2), model(x, scale=2))
    assert names == ["max_pool_values", "avg_pool", "max_pool_values"]


def test_the_model_looks_as_before():
    model = Net()
    before = repr(model), list(model.state_dict()), inspect.signature(model.forward)
    assert pane.torch.accelerate(model) is model
    kind = type(model)
    assert type(pane.torch.accelerate(model)) is kind
    assert (repr(model), list(model.state_dict()), inspect.signature(model.forward)) == before
    assert isinstance(model, Net) and isinstance(model.smooth, nn.AvgPool2d)
    Net().load_state_dict(model.state_dict())
    with ops_of_pane() as names:
        Net()(make_images())
    assert not names


def through_a_file(model):
    torch.save(model, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=False)


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, through_a_file, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_a_copy_is_accelerated_and_has_its_own_weights(clone):
    (fast, model), x = make_pair(), make_images()
    twin = clone(fast)
    nn.init.zeros_(fast.stem[0].weight)
    with ops_of_pane() as names:
        torch.testing.assert_close(twin(x), model(x))
    assert names == FORWARD


def test_a_new_process_loads_a_pickle_without_jax():
    script = """if True:
        import pickle, sys, torch
        torch.set_num_threads(1)
        model = pickle.load(sys.stdin.buffer)
        result = model(torch.ones(4, 16, 64, 64, requires_grad=True))
        print(result.grad_fn.name(), "jax" in sys.modules)"""
    data = pickle.dumps(pane.torch.accelerate(nn.MaxPool2d(3, 2, 1)))
    name, has_jax = subprocess.check_output([sys.executable, "-c", script], input=data).split()
    assert b"pane_max_pool" in name and has_jax == b"False"


def halve(x):
    return functional.max_pool2d(x, 3, 2, 1)


def pass_through(function):
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


class Caller(nn.Module):
    def shrink(self, x):
        return halve(x)


class Inherits(nn.MaxPool2d):
    def forward(self, x):
        return super().forward(x)


def make_caller(forward, **attributes):
    model = type("Model", (Caller,), {"forward": forward})()
    vars(model).update(attributes)
    return model


CALLERS = {
    "helper": make_caller(lambda self, x: halve(x)),
    "method": make_caller(lambda self, x: self.shrink(x)),
    "attribute": make_caller(lambda self, x: self.pool(x, 3, 2, 1), pool=functional.max_pool2d),
    "partial": make_caller(
        lambda self, x: self.pool(x), pool=functools.partial(torch.max_pool2d, kernel_size=2)
    ),
    "decorated": make_caller(pass_through(torch.no_grad()(lambda self, x: halve(x)))),
    "comprehension": make_caller(lambda self, x: list(each.cumsum(-1) for each in [x])),
    "keywords": make_caller(lambda self, x: torch.cummax(input=x, dim=-1).indices),
    "indices": make_caller(lambda self, x: functional.max_pool2d_with_indices(x, 3, 2, 1)),
    "module with indices": nn.MaxPool2d(3, 2, 1, return_indices=True),
    "subclass": Inherits(3, 2, 1),
    "function": halve,
}


@pytest.mark.parametrize("model", CALLERS.values(), ids=list(CALLERS))
def test_each_way_to_call_a_window_is_found(model):
    x = make_images()
    expected = model(x)
    with ops_of_pane() as names:
        torch.testing.assert_close(pane.torch.accelerate(model)(x), expected)
    assert names


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("kind", ["Max", "Avg"])
def test_each_pooling_module(kind, rank):
    options = {"dilation": 2} if kind == "Max" else {"count_include_pad": False}
    model = getattr(nn, f"{kind}Pool{rank}d")(2, 3, 1, ceil_mode=True, **options)
    x = torch.randn(2, 3, *[9] * rank)
    expected = model(x)
    with ops_of_pane() as names:
        torch.testing.assert_close(pane.torch.accelerate(model)(x), expected)
    assert len(names) == 1


def test_a_model_without_windows_is_not_touched():
    model = nn.Sequential(nn.TransformerEncoderLayer(8, 2), make_caller(lambda self, x: x.relu()))
    before = [(type(module), dict(vars(module))) for module in model.modules()]
    pane.torch.accelerate(model)
    assert [(type(module), vars(module)) for module in model.modules()] == before


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.layers = nn.TransformerEncoder(layer, 1)

    def forward(self, x, padding):
        return self.layers(x, src_key_padding_mask=padding).cumsum(1)


def test_a_transformer_keeps_its_fused_path():
    """Only that path gives zeros for the padding."""
    fast, model = (each.eval() for each in make_pair(Encoder))
    x, padding = torch.randn(2, 5, 8), torch.arange(5) >= torch.tensor([[5], [2]])
    with torch.no_grad():
        torch.testing.assert_close(fast(x, padding), model(x, padding))
    assert "pane_cumsum" in fast(x, padding).grad_fn.name()


def test_an_error_ends_the_watch():
    model = pane.torch.accelerate(Net())
    pytest.raises(RuntimeError, model, torch.ones(1, 9, 9, 9))
    with ops_of_pane() as names:
        halve(make_images())
    assert not names


def test_only_a_callable_is_taken():
    with pytest.raises(TypeError, match="expected a module or a function, but got a list"):
        pane.torch.accelerate([Net()])


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpoints(reentrant):
    class Checkpointed(Net):
        def forward(self, x):
            x = checkpoint(self.smooth, self.stem(x), use_reentrant=reentrant)
            return checkpoint(halve, x, use_reentrant=reentrant)

    models, x = make_pair(Checkpointed), make_images()
    with ops_of_pane() as names:
        for model in models:
            model(x).square().mean().backward()
    assert "avg_pool_backward" in names
    torch.testing.assert_close(*([p.grad for p in model.parameters()] for model in models))


@pytest.mark.parametrize("dynamic", [False, True])
def test_compile_takes_the_full_graph(dynamic):
    torch.compiler.reset()
    graphs = []

    def backend(graph, inputs):
        graphs.append([str(node.target) for node in graph.graph.nodes])
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    fast, model = make_pair()
    compiled = torch.compile(fast, fullgraph=True, dynamic=dynamic, backend=backend)
    for x in (make_images(38), make_images(50)):
        earlier = len(graphs)
        torch.testing.assert_close(train(compiled, x), train(model, x))
    assert (len(graphs) == earlier) == dynamic
    assert sum(name.startswith("pane.") for name in graphs[0]) == 2 + COMPILES_MODES


def test_compile_takes_the_functions():
    def all_of(library, pools, x):
        values, indices = pools.max_pool2d(x, 3, 2, 1, return_indices=True)
        extremes = library.cummax(library.cumsum(pools.avg_pool2d(values, 3, 1, 1), -1), -1)
        return library.logcumsumexp(extremes.values, -1), indices, extremes.indices

    x = make_images().requires_grad_()
    function = functools.partial(all_of, pane.torch, pane.torch)
    results = torch.compile(function, fullgraph=True, backend="aot_eager")(x)
    expected = all_of(torch, functional, x)
    torch.testing.assert_close(results, expected)
    torch.testing.assert_close(*(torch.autograd.grad(r[0].mean(), x) for r in (results, expected)))


def test_compile_goes_on_after_a_break_in_the_graph():
    class Broken(Net):
        def forward(self, x):
            x = halve(self.stem(x))
            torch._dynamo.graph_break()
            return halve(x)

    (fast, model), x = make_pair(Broken), make_images()
    torch.testing.assert_close(train(torch.compile(fast, backend="eager"), x), train(model, x))


@pytest.mark.skipif(torch.__version__ < "2.8", reason="needs guard_or_false")
def test_compile_leaves_a_size_that_depends_on_data_to_pytorch():
    model, x = make_caller(lambda self, x: x[x > 0].cumsum(0)), make_images()
    expected = model(x)
    compiled = torch.compile(pane.torch.accelerate(model), fullgraph=True, backend="eager")
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        torch.testing.assert_close(compiled(x), expected)


EXPORTS = {
    "script": lambda model, x: torch.jit.script(model),
    "trace": torch.jit.trace,
    "fx": lambda model, x: torch.fx.symbolic_trace(model),
    "export": lambda model, x: torch.export.export(model, (x,)).module(),
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=list(EXPORTS))
def test_an_export_does_not_need_pane(export):
    fast, model = (each.eval() for each in make_pair())
    exported, x = export(fast, make_images()), make_images()
    with ops_of_pane() as names:
        torch.testing.assert_close(exported(x), model(x))
    assert not names


def test_a_graph_of_fx_is_accelerated_like_any_module():
    (fast, model), x = make_pair(), make_images()
    graph = pane.torch.accelerate(torch.fx.symbolic_trace(fast))
    with ops_of_pane() as names:
        torch.testing.assert_close(graph(x), model(x))
    assert names == FORWARD
