"""The real error of each fault that is only explained leads to its explanation."""

import traceback
import warnings

import pytest
from support import release

from compatshim.diagnose import symptoms

pandas = pytest.importorskip("pandas")
pytestmark = pytest.mark.skipif(release(pandas) < (3,), reason="earlier releases take some of these")

START = """
import io, h5py, networkx as nx, numpy as np, pandas as pd, yaml
from matplotlib.figure import Figure
table = pd.DataFrame({"n": [1, 2], "s": ["a", "b"]})
"""
PROGRAMS = [
    ("pandas_sets", "table[{'n'}]"),
    ("pandas_sets", "pd.DataFrame([[1]], columns={'a'})"),
    ("pandas.era.positions_as_keys", "table.iloc[0][1]"),
    ("pandas_assignments", "table.loc[0, 'n'] = 0.5"),
    ("pandas_assignments", "table.n.values[0] = 3"),
    ("pandas_1", "table.sum(level=0)"),
    ("pandas_1", "table.n[:, None]"),
    ("pandas_1", "pd.to_datetime(['2020-01-01', '2020-01-01 10:00'])"),
    ("pandas_1", "pd.read_csv(io.StringIO('a'), sep='\\n')"),
    ("pandas_0", "table.convert_objects()"),
    ("pandas_0", "del table.columns.name"),
    ("numpy_pickled_arrays", "np.save('a.npy', {}); np.load('a.npy')"),
    ("numpy_dtype_names", "np.zeros(1, 'a4')"),
    ("numpy_dtype_names", "np.zeros(1, 'Float32')"),
    ("scipy_results", "from scipy import stats; stats.mode([1])[0][0]"),
    ("scipy_results", "from scipy.optimize import minimize; minimize(lambda x: x @ x, [1]).message.decode()"),
    ("sklearn_stricter", "from sklearn.manifold import TSNE; TSNE().fit_transform(np.eye(3))"),
    ("sklearn_stricter", "from sklearn.linear_model import Ridge; Ridge().set_params(normalize=True)"),
    ("sklearn_boston", "from sklearn.datasets import load_boston"),
    ("matplotlib_internals", "Figure().gca()._get_lines.prop_cycler"),
    ("matplotlib_internals", "Figure().gca().contour(np.eye(2)).collections"),
    ("matplotlib_values", "import matplotlib; matplotlib.rcParams['text.latex.unicode'] = True"),
    ("matplotlib_values", "Figure().gca().imshow(np.eye(2), origin='bottom')"),
    ("networkx_results", "nx.adjacency_matrix(nx.path_graph(2)).todense().A"),
    ("h5py_3", "h5py.File('absent.h5')"),
    ("yaml_objects", "yaml.full_load('!!python/object:argparse.Namespace {}')"),
]


def log_of(program, folder):
    file = folder / "program.py"
    file.write_text(START + program)
    with warnings.catch_warnings(), pytest.raises(Exception) as raised:
        warnings.simplefilter("ignore")
        exec(compile(file.read_text(), str(file), "exec"), {})
    return "".join(traceback.format_exception(raised.type, raised.value, raised.tb.tb_next))


@pytest.mark.parametrize("id, program", PROGRAMS)
def test_the_error_is_explained(id, program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert id in [fault.id for fault in symptoms.faults_in(log_of(program, tmp_path))]


@pytest.mark.parametrize("program", ["table['typo']", "table.n[7]", "np.zeros(1, 'flot')", "table.maen()"])
def test_a_plain_mistake_is_not_put_down_to_a_release(program, tmp_path):
    assert symptoms.faults_in(log_of(program, tmp_path)) == []
