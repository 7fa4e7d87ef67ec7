"""Files that map labels to names or to parents."""

import pytest
from reading import write

from fourfold.read.labels.mappings import read_mapping


@pytest.mark.parametrize("encoding", [None, "cp950"])
@pytest.mark.parametrize(
    "text",
    [
        "0,image\n1,大 狗\n",
        "id,name\n0,image\n1,大 狗\n",
        ",0\n0,image\n1,大 狗\n",
        "id,wnid,name\n0,n01,image\n1,n02,大 狗\n",
        "0 image\r\n\r\n1 大 狗\r\n",
        "0: image\n1: 大 狗",
        '{"0": "image", "1": "大 狗"}',
        '["image", "大 狗"]',
        '{"model_type": "bert", "id2label": {"0": "image", "1": "大 狗"}}',
        '{"id": 0, "name": "image"}\n{"id": 1, "name": "大 狗"}\n',
    ],
)
def test_forms_of_a_mapping(tmp_path, text, encoding):
    found = read_mapping(write(tmp_path, "names", text.encode(encoding or "utf-8")), encoding)
    assert {str(key): name for key, name in found.items()} == {"0": "image", "1": "大 狗"}


def test_a_table_is_not_taken_for_numbered_lines(tmp_path):
    path = write(tmp_path, "a.csv", "1 star,bad\n2 stars,bad\n")
    assert read_mapping(path, None) == {"1 star": "bad", "2 stars": "bad"}
