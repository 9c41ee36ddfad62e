import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_field_has_the_name_of_a_type_that_its_class_uses():
    """From Python 3.14, annotations are evaluated late, when ``date: date`` names the field and not the type."""
    files = [path for folder in ("shared", "services") for path in (ROOT / folder).rglob("*.py")]
    nodes = (
        node for path in files if "node_modules" not in path.parts for node in ast.walk(ast.parse(path.read_bytes()))
    )
    for owner in (node for node in nodes if isinstance(node, ast.ClassDef)):
        fields = [node for node in owner.body if isinstance(node, ast.AnnAssign)]
        types = {node.id for field in fields for node in ast.walk(field.annotation) if isinstance(node, ast.Name)}
        assert not types & {field.target.id for field in fields}, owner.name
