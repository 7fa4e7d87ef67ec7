"""Entities, boxes and masks, from their inputs to a printed report."""

from __future__ import annotations

import contextlib
import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hotcoco
import numpy as np
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from seqeval.metrics import classification_report
from timing import race

import fourfold as ff


def printed(report: ff.Report, metric: str) -> float:
    """Works out every figure, interval and finding of the report."""
    str(report)
    return report.metric(metric)


def tags(sentences: int = 50_000, length: int = 20) -> tuple[Any, Any]:
    """One token in six is in an entity, as in CoNLL-2003, and 3% of the predicted tags are drawn at random."""
    random = np.random.default_rng(0)
    names = np.array(["O", *(f"{x}-{kind}" for kind in ("PER", "LOC", "ORG", "MISC") for x in "BI")])
    truth = (2 * random.integers(4, size=(sentences, length)) + 1) * (
        random.random((sentences, length)) < 0.12
    )
    longer = (truth[:, :-1] > 0) & (truth[:, 1:] == 0) & (random.random((sentences, length - 1)) < 0.45)
    truth[:, 1:] += (truth[:, :-1] + 1) * longer
    pred = np.where(random.random(truth.shape) < 0.97, truth, random.integers(9, size=truth.shape))
    return names[truth].tolist(), names[pred].tolist()


def write_coco(
    folder: Path, images: int = 5000, objects: int = 37_000, detections: int = 500_000
) -> list[str]:
    """The size of COCO's validation set. Looser detections score lower, and one in seven reaches 0.25."""
    random = np.random.default_rng(0)
    image, label = random.integers(images, size=objects), np.minimum(random.zipf(1.4, objects), 80)
    sides = np.exp(random.uniform(2, 5.7, (objects, 2)))
    box = np.c_[random.random((objects, 2)) * (640 - sides), sides].round(2)
    crowd = random.random(objects) < 0.01
    annotations = [
        {"id": at + 1, "image_id": i, "category_id": c, "bbox": b, "area": b[2] * b[3], "iscrowd": int(x)}
        for at, (i, c, b, x) in enumerate(
            zip(image.tolist(), label.tolist(), box.tolist(), crowd, strict=True)
        )
    ]
    truth = {
        "info": {},
        "images": [
            {"id": at, "file_name": f"{at:012}.jpg", "width": 640, "height": 640} for at in range(images)
        ],
        "categories": [{"id": at, "name": f"class {at}"} for at in range(1, 81)],
        "annotations": annotations,
    }
    of, noise = (
        np.argsort(image)[np.sort(random.integers(objects, size=detections))],
        random.random(detections),
    )
    moved = np.abs(
        box[of] + random.normal(size=(detections, 4)) * np.tile(box[of, 2:], 2) * noise[:, None] * 0.6
    )
    said = np.where(random.random(detections) < 0.6, label[of], random.integers(1, 81, detections))
    columns = image[of], said, moved.round(2), ((1 - noise) ** 4 * random.random(detections)).round(5)
    keys = "image_id", "category_id", "bbox", "score"
    found = [dict(zip(keys, row, strict=True)) for row in zip(*(x.tolist() for x in columns), strict=True)]
    for name, content in (("truth.json", truth), ("found.json", found)):
        (folder / name).write_text(json.dumps(content))
    return [str(folder / "truth.json"), str(folder / "found.json")]


def pycocotools_recall(truth: str, found: str) -> float:
    """Recall at a score of 0.25 and an IoU of 0.5, from the usual run over every IoU and size."""
    with contextlib.redirect_stdout(io.StringIO()):
        own = COCO(truth)
        run = COCOeval(own, own.loadRes(found), "bbox")
        run.params.maxDets = [1000]
        run.evaluate()
    right = objects = 0
    for x in run.evalImgs:
        if x is not None and x["aRng"][0] == 0 and x["aRng"][1] > 1e9:
            hit = (np.asarray(x["dtMatches"][0]) > 0) & ~np.asarray(x["dtIgnore"][0], bool)
            right += (hit & (np.asarray(x["dtScores"]) >= 0.25)).sum()
            objects += len(x["gtIgnore"]) - sum(x["gtIgnore"])
    return right / objects


def hotcoco_matrix(truth: str, found: str) -> None:
    own = hotcoco.COCO(truth)
    hotcoco.COCOeval(own, own.load_res(found), "bbox").confusion_matrix(iou_thr=0.5, min_score=0.25)


def hotcoco_matches(truth: str, found: str) -> None:
    """COCO's own matching, at the one IoU and for objects of every size."""
    own = hotcoco.COCO(truth)
    run = hotcoco.COCOeval(own, own.load_res(found), "bbox")
    run.params.iou_thrs, run.params.area_rng, run.params.area_rng_lbl = [0.5], [[0, 1e10]], ["all"]
    run.evaluate()
    run.accumulate()


def write_masks(folder: Path, images: int = 200) -> list[Path]:
    """Palette PNGs of 1024 x 512 pixels with 19 classes in regions, and predictions whose borders have moved."""
    random = np.random.default_rng(0)
    for at in range(images):
        field = random.normal(size=(5, 10))
        for name, own in (("truth", field), ("pred", field + random.normal(0, 0.03, field.shape))):
            smooth = np.asarray(Image.fromarray(own.astype(np.float32)).resize((1024, 512), Image.BICUBIC))
            mask = Image.fromarray(((smooth * 3 + 40) % 19).astype(np.uint8))
            mask.putpalette(list(range(256)) * 3)
            (folder / name).mkdir(exist_ok=True)
            mask.save(folder / name / f"{at}.png")
    return [folder / "truth", folder / "pred"]


def bincount_loop(truth: Path, pred: Path) -> float:
    total = np.zeros(19 * 19, np.int64)
    for path in truth.iterdir():
        true, said = np.asarray(Image.open(path)), np.asarray(Image.open(pred / path.name))
        total += np.bincount((true.astype(np.int64) * 19 + said).ravel(), minlength=len(total))
    return total.reshape(19, 19).trace() / total.sum()


def targets() -> Iterator[dict[str, Any]]:
    truth, pred = tags()
    yield from race(
        "Entities, 1M tokens",
        lambda: printed(ff.entities(truth, pred), "micro_f1"),
        {"seqeval": lambda: classification_report(truth, pred, output_dict=True)["micro avg"]["f1-score"]},
        {"seqeval": 20},
    )
    with tempfile.TemporaryDirectory() as folder:
        files = write_coco(Path(folder))
        recall = ff.boxes(*files).metric("micro_recall")
        peers = {
            "pycocotools, as usually run": lambda: pycocotools_recall(*files),
            # hotcoco's figures are not checked: reading its matches from Python would add to its time.
            "hotcoco, at one IoU": lambda: hotcoco_matches(*files) or recall,
            "hotcoco's own matrix": lambda: hotcoco_matrix(*files) or recall,
        }
        yield from race(
            "Boxes, 500,000 detections in files",
            lambda: printed(ff.boxes(*files), "micro_recall"),
            peers,
            dict(zip(peers, (30, 1, 1), strict=True)),
        )
        folders = write_masks(Path(folder))
        yield from race(
            "Masks, 200 pairs of 1024 x 512 PNGs",
            lambda: printed(ff.masks(*folders), "accuracy"),
            {"Pillow and bincount": lambda: bincount_loop(*folders)},
            {"Pillow and bincount": 1.5},
        )
