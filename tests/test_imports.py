from graphlib import TopologicalSorter

import grimp


def test_no_module_is_in_an_import_cycle():
    """The graph includes imports inside functions and under TYPE_CHECKING."""
    graph = grimp.build_graph("dtlearn", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert graph.modules == set(TopologicalSorter(imports).static_order())  # CycleError names the cycle
