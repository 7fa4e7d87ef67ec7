"""Every way of giving a time puts a row in the period that pandas does."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from fourfold.read.times.stamps import StampReader
from fourfold.read.times.text import parse_time

RANDOM = np.random.default_rng(7)
TIMES = pd.Series(pd.Timestamp("2023-02-20") + pd.to_timedelta(RANDOM.integers(0, 40 * 86400, 400), "s"))
LABELS = RANDOM.integers(0, 2, 400)
SECONDS = (TIMES - pd.Timestamp("1970-01-01")) // pd.Timedelta("1s")
NEW_YORK = TIMES.dt.tz_localize("UTC").dt.tz_convert("America/New_York")  # the clocks change on March 12


def rows_of(trend):
    return {start: report.rows for start, report in trend.periods.items()}


def days(time, **options):
    labels = LABELS[: len(time)]
    return rows_of(ff.timeline(labels, labels, time=time, every="day", **options))


def expected(times):
    return times.dt.date.value_counts().to_dict()


FORMS = {
    "pandas": TIMES,
    "numpy days": TIMES.to_numpy().astype("M8[D]"),
    "polars": pl.from_pandas(TIMES),
    "arrow dates": pa.array(TIMES.dt.date),
    "datetimes": [x.to_pydatetime() for x in TIMES],
    "dates": list(TIMES.dt.date),
    "periods": TIMES.dt.to_period("D"),
    "categories": TIMES.dt.strftime("%Y-%m-%d").astype("category"),
    "iso": TIMES.dt.strftime("%Y-%m-%dT%H:%M:%S.%f"),
    "iso list": list(TIMES.dt.strftime("%Y-%m-%d %H:%M")),
    "day first": TIMES.dt.strftime("%d/%m/%Y %H:%M"),
    "month first": TIMES.dt.strftime("%m/%d/%y %I:%M %p"),
    "words": TIMES.dt.strftime("%a, %d %b %Y %H:%M:%S GMT"),
    "compact": TIMES.dt.strftime("%Y%m%d").astype(int),
    "excel": SECONDS / 86400 + 25569,
    "seconds": SECONDS,
    "milliseconds as text": (SECONDS * 1000).astype(str),
    "nanoseconds": SECONDS * 10**9,
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_days(form):
    assert days(FORMS[form]) == expected(TIMES)


@pytest.mark.parametrize(
    ("every", "frequency"), [("hour", "h"), ("weekly", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_periods_are_those_of_pandas(every, frequency):
    times = pd.Series(pd.Timestamp("1968-11-01") + pd.to_timedelta(SECONDS % 20_000, "h"))
    found = rows_of(ff.timeline(LABELS, LABELS, time=times, every=every))
    starts = times.dt.to_period(frequency).dt.start_time
    assert {pd.Timestamp(start): rows for start, rows in found.items()} == starts.value_counts().to_dict()
    assert list(found) == sorted(found)


@pytest.mark.parametrize(
    "time",
    [NEW_YORK, list(NEW_YORK), NEW_YORK.astype(str), list(NEW_YORK.astype(str)), pl.from_pandas(NEW_YORK)],
    ids=["typed", "objects", "text", "text list", "polars"],
)
def test_times_keep_their_own_zone_unless_another_is_named(time):
    assert days(time) == expected(NEW_YORK)
    assert days(time, timezone="Asia/Kathmandu") == expected(NEW_YORK.dt.tz_convert("Asia/Kathmandu"))


def test_unix_time_takes_a_zone_and_a_plain_clock_does_not():
    assert days(SECONDS, timezone="America/New_York") == expected(NEW_YORK)
    assert days(SECONDS, timezone="+08:00") == expected(TIMES + pd.Timedelta("8h"))
    assert days(TIMES, timezone="America/New_York") == expected(TIMES)


def test_offsets_of_several_places_meet_in_utc():
    text = ["2024-01-02T07:00+08:00", "2024-01-01T18:00-05:00", "2024-01-02T01:00Z"]
    assert days(text) == days(pa.array(text)) == {date(2024, 1, 1): 2, date(2024, 1, 2): 1}
    assert "clock of UTC" in ff.timeline([0, 1, 1], [0, 1, 1], time=text).to_text(width=500)


def test_a_later_batch_settles_the_order_of_day_and_month():
    batches = ({"truth": [0, 1], "pred": [0, 1], "at": [x, x]} for x in ("01/02/2024", "01/13/2024"))
    assert list(ff.timeline(data=batches, time="at", every="day").periods) == [
        date(2024, 1, 2),
        date(2024, 1, 13),
    ]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        (["01/02/2024", "03/04/2024"], "could be swapped: row 1 .* '01/02/2024'.*date_order"),
        (["24/01/05", "24/01/06"], "could be swapped"),
        (["13/02/2024", "02/13/2024"], "two orders"),
        (["2024-01-01", "yesterday"], "row 2 .* 'yesterday'"),
        (["2024-01-01", "2023-02-29"], "row 2 .* '2023-02-29'"),
        ([1, 2], "row 1 .* has 1.*number of rows"),
        (np.array([1.7e9, np.inf]), "row 2"),
        ([True, False], "row 1"),
        ([timedelta(1), timedelta(2)], "row 1"),
        (["2024-01-01", "9999-12-31"], "9999-12-31 in row 2"),
        ([None, None], "empty in every row"),
        (["2024-01-01", "2024-01-01"], "single period"),
    ],
)
def test_doubtful_and_unreadable_times_are_refused(time, message):
    with pytest.raises(ff.InputError, match=message):
        days(time)


def test_date_order_is_obeyed():
    text = ["01/02/03", "04/05/06"]
    firsts = [min(days(text, date_order=order)) for order in ("dmy", "mdy", "ymd")]
    assert firsts == [date(2003, 2, 1), date(2003, 1, 2), date(2001, 2, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "2024/1/5 下午 03:30:00",
        "2024年1月5日 15:30",
        "113/01/05 15:30",
        "January 5th, 2024 3:30pm",
        "20240105T1530",
    ],
)
def test_written_times(text):
    assert parse_time(text).clock == datetime(2024, 1, 5, 15, 30)


@pytest.mark.parametrize("form", ["pandas", "iso", "excel", "seconds", "dates", "day first"])
def test_rows_with_no_time_count_in_no_period(form):
    time = pd.Series(FORMS[form]).mask(np.arange(400) < 9)
    assert days(time) == expected(TIMES[9:])
    report = ff.evaluate(LABELS, LABELS, time=time)
    assert (report.rows, report.to_dict()["timeline"]["untimed"]) == (400, 9)


def in_duckdb(frame):
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'America/New_York'")
    return connection.from_df(frame)


ENGINES = {
    "polars": lambda frame: pl.from_pandas(frame).lazy(),
    "duckdb": in_duckdb,
    "dask": lambda frame: pytest.importorskip("dask.dataframe").from_pandas(frame, 2),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_engines_agree_with_memory(engine):
    forms = {name: FORMS[name] for name in ("pandas", "iso", "excel", "nanoseconds", "compact", "day first")}
    forms |= {"zoned": NEW_YORK, "offsets": NEW_YORK.astype(str), "gaps": SECONDS.mask(LABELS == 0)}
    forms["repeated hour"] = pd.date_range("2023-11-05", periods=400, freq="1min", tz="America/New_York")
    frame = pd.DataFrame({"truth": LABELS, "pred": LABELS, **forms})
    lazy = ENGINES[engine](frame)
    for name in ("iso", "gaps", "repeated hour") if engine == "dask" else forms:  # Dask is slow to plan
        options = {"time": name, "every": "hour", "timezone": "Asia/Kolkata"}
        assert rows_of(ff.timeline(data=lazy, **options)) == rows_of(ff.timeline(data=frame, **options)), name


def test_files_agree_with_memory(tmp_path):
    frame = pd.DataFrame({"truth": LABELS, "pred": LABELS, "at": TIMES})
    frame.to_csv(tmp_path / "log.csv", index=False)
    frame.to_parquet(tmp_path / "log.parquet")
    frame.to_json(tmp_path / "log.jsonl", orient="records", lines=True, date_format="iso")
    book = openpyxl.Workbook()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    for path in tmp_path.iterdir():
        assert rows_of(ff.timeline(data=path, time="at", every="day")) == expected(TIMES), path.name


def test_every_n_rows_follows_the_times_or_else_the_source():
    right = (TIMES.rank() <= 150).to_numpy()
    for time in (TIMES, FORMS["day first"], SECONDS - SECONDS.min()):
        trend = ff.timeline([True] * 400, right, time=time, every=150)
        assert {at: (x.rows, x.accuracy) for at, x in trend.periods.items()} == {
            0: (150, 1),
            150: (150, 0),
            300: (100, 0),
        }
    batches = ({"truth": [1] * 100, "pred": right[at : at + 100] * 1} for at in range(0, 400, 100))
    found = [x.accuracy for x in ff.timeline(data=batches, every=150).periods.values()]
    assert found == pytest.approx([right[at : at + 150].mean() for at in (0, 150, 300)])


@pytest.mark.parametrize(
    ("step", "count", "every"),
    [
        ("10min", 300, "hour"),
        ("1min", 2000, "hour"),
        ("30min", 2000, "day"),
        ("1h", 8760, "week"),
        ("2h", 9000, "month"),
    ],
)
def test_the_default_period_suits_the_span(step, count, every):
    times = pd.date_range("2024-01-01", periods=count, freq=step)
    labels = np.arange(count) % 2
    assert ff.timeline(labels, labels, time=times).every == every


def test_the_default_period_is_no_shorter_than_the_times_given():
    months = np.repeat([f"2024-{month:02}" for month in range(1, 9)], 50)
    assert ff.timeline(LABELS, LABELS, time=months).every == "month"


def test_an_unknown_zone_gets_a_suggestion():
    with pytest.raises(ff.InputError, match="Asia/Taipei'\\?"):
        days([datetime(2024, 1, 1, tzinfo=ZoneInfo("UTC"))], timezone="Asia/Taipe")


def test_times_given_to_by_point_to_time():
    with pytest.raises(ff.InputError, match="time="):
        ff.evaluate(LABELS, LABELS, by=TIMES)
    assert "time=" in ff.evaluate(LABELS, LABELS, by=TIMES.dt.date).to_text()


@pytest.mark.parametrize(
    "spelling",
    ["%m/%d/%Y %I:%M:%S %p", "%d %b %Y %H:%M:%S.%f", "%Y年%m月%d日 %H:%M:%S", "%Y/%m/%d %H:%M:%S+05:30"],
)
def test_written_times_keep_their_minutes_and_seconds(spelling):
    stamps = StampReader("mdy").read([*TIMES.dt.strftime(spelling), None], str)
    assert stamps.seconds.tolist() == [*SECONDS, 0]


def test_an_unreadable_time_is_quoted_as_it_was_written():
    with pytest.raises(ff.InputError, match="'31 Feb 2024 9:45'"):
        days(["5 Jan 2024 9:30", "31 Feb 2024 9:45"])
