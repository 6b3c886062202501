import json

import pytest
import yaml
from jsonschema import Draft7Validator

from fadeline.graphs import shipped
from fadeline.graphs.schema import schema
from fadeline.graphs.shipped import shipped_parts


def test_the_schema_accepts_every_shipped_graph(fadeline):
    printed = json.loads(fadeline("schema").stdout)
    Draft7Validator.check_schema(printed)
    for path in (*shipped().values(), *shipped_parts().values()):
        # JSON has only text as keys.
        Draft7Validator(printed).validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()))))


@pytest.mark.parametrize(
    ("node", "valid"),
    [
        ("{block: erasure, p: 1e-3, packet_ms: $period}", True),
        ("{block: mine.py:Fade, anything: 1}", True),
        ("{block: corpus, unseen: 19, join: no}", True),
        ("{block: erasure, p: 10}", False),
        ("{block: erasure, q: 0.1}", False),
        ("{block: repeat, weights: roh}", False),
        ("{block: wvr, in: {feature: a}}", False),
        ("{block: low-rate-coder, bit: 5}", False),
        ("{block: erasur}", False),
    ],
)
def test_the_schema_judges_a_node(node, valid):
    assert Draft7Validator(schema()).is_valid({"nodes": {"a": yaml.safe_load(node)}}) == valid
