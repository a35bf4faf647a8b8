import ast
import sys

import pytest

from hg_platform.rankers import MODELS
from hg_platform.registry.packaging import PACKAGE, REQUIREMENTS


def imported_by(module, found):
    """Everything that importing a module of the package imports, by the source alone."""
    path = PACKAGE.parent.joinpath(*module.split("."))
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if module not in found:
        found.add(module)
        for node in ast.parse(source.read_text()).body if source.is_relative_to(PACKAGE) else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in (
                    [node.module] if isinstance(node, ast.ImportFrom) else [n.name for n in node.names]
                ):
                    imported_by(name, found)
        imported_by(module.rpartition(".")[0] or module, found)
    return found


@pytest.mark.parametrize("name", MODELS)
def test_the_requirements_cover_what_a_model_imports(name):
    modules = imported_by(MODELS[name].partition(":")[0], set())
    libraries = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"hg_platform"}
    assert "numpy" in libraries
    assert libraries <= set(REQUIREMENTS)
