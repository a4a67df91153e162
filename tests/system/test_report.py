"""The HTML report, as a browser shows it."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from chromium import needs_browser
from harness import polymath, read_lines
from synthetic import MODELS, events, mixed_dialogue, pack, tiny_configuration, train, write_corpus

# It leaves a title, a quoted attribute or an SVG, and then runs a script and asks for a local file.
MARKUP = """"'></title></svg><img src=planted.png onerror=ran=1><script>ran=1</script>&lt;{0}北京"""
FOLDER = """"'><img src=planted.png onerror=ran=1>&lt;北京"""
COLOURS = {"turns": "history", "triples": "triples", "texts": "texts", "infoboxes": "infoboxes", "tables": "tables"}


def marked_up_dialogue(draw, identifier):
    """Its id, turns, titles, keys, values and the names of its tables and columns all hold markup."""
    plain = mixed_dialogue(draw, identifier)
    for turn in plain["turns"][::2]:
        turn["text"] += " MARKUP"
    text = re.sub(r'"(inns|towns|price|river|valid/\d+)"', r'"\1MARKUP"', json.dumps(plain))
    text = re.sub(r"\b([A-Z][aeiou](?:[a-z][aeiou]){3})\b", r"\1MARKUP", text)
    return json.loads(text.replace("MARKUP", json.dumps(MARKUP)[1:-1])) | {"oracle": True}


def report(folder, out, *options, **how):
    polymath("report", folder, "--out", out, *options, **how)
    return out


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return pack(write_corpus(tmp_path_factory.mktemp("corpus"), (60, 12, 4), marked_up_dialogue))


@pytest.fixture(scope="module", params=MODELS)
def job(request, data, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    run = home / FOLDER
    train(tiny_configuration(home, request.param), data, run, {"train.max_epochs": 5, "train.best_by": "answers"})
    scores = polymath(
        "evaluate", "--run", run, "--data", data, "--split", "valid", "--json", "--save-answers", home / "answers.jsonl"
    )
    return SimpleNamespace(
        model=request.param,
        run=run,
        page=report(run, home / "page.html", "--answers", 100),
        scores=json.loads(scores.stdout),
        answers=read_lines(home / "answers.jsonl"),
    )


def expect_inert(browser, page):
    browser.open(page, guarded=False)
    assert browser.evaluate("window.ran") is None
    assert browser.each("script, img, link, iframe, [src], [onerror], [href]:not([href^='#'])") == []
    assert browser.requests() == [page.as_uri()]


def pairs(browser, selector):
    return dict(browser.each(f"{selector} dt", "[e.textContent, e.nextSibling.textContent]"))


@needs_browser
def test_the_markup_would_run_if_it_got_into_a_page(browser, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(MARKUP)
    browser.open(page)
    assert browser.evaluate("window.ran") == 1
    assert browser.requests() == [page.as_uri(), (tmp_path / "planted.png").as_uri()]


@needs_browser
def test_users_text_stays_text(browser, job):
    expect_inert(browser, job.page)
    assert browser.each("h1") == [FOLDER]
    assert browser.evaluate("document.title").startswith(FOLDER)
    for selector in ("h3", ".turn p", ".gold p", ".answer mark", ".sources code", ".gates bdi", ".heat th"):
        assert any(MARKUP in text for text in browser.each(selector)), selector
    assert any(MARKUP in title for title in browser.each(".heat th", "e.title"))


@needs_browser
def test_scores_are_those_of_evaluate_with_the_oracle_mark(browser, job):
    browser.open(job.page)
    tiles = pairs(browser, "#scores")
    for name, key in {"BLEU-4": "bleu_4", "entity F1": "entity_f1", "perplexity": "perplexity"}.items():
        assert tiles[name] == f"{job.scores[key]:.2f}"
    assert browser.each("#scores .oracle") == ["oracle knowledge"]
    assert pairs(browser, "header")["state"] == "finished"


@needs_browser
def test_answers_are_those_of_generate_with_facts_coloured_by_source(browser, job, data):
    browser.open(job.page)
    assert browser.each(".answer .said") == [answer["response"] for answer in job.answers]
    turns = [turn for dialogue in read_lines(data.parent / "valid.jsonl") for turn in dialogue["turns"][1::2]]
    assert browser.each("#answers .gold .said") == [turn["text"] for turn in turns]
    assert all(browser.each("#answers .gold", "e.offsetTop == e.nextSibling.offsetTop"))

    cited = browser.each(".answer", "[...e.querySelectorAll('mark')].map(mark => mark.title)")
    assert [set(titles) for titles in cited] == [set(answer["sources"]) - {"vocabulary"} for answer in job.answers]
    legend = dict(browser.each(".legend li", "[e.textContent, getComputedStyle(e, '::before').backgroundColor]"))
    assert len(set(legend.values())) == len(legend) > 1
    for source, colour in browser.each("mark", "[e.title, getComputedStyle(e).borderBottomColor]"):
        assert colour == legend[COLOURS[re.match(r"\w+", source)[0]]]


@needs_browser
def test_gates_fill_a_bar_over_each_word(browser, job):
    browser.open(job.page)
    words = [(token, source) for a in job.answers for token, source in zip(a["tokens"], a["sources"], strict=True)]
    assert browser.each(".gates bdi") == [token for token, _ in words]
    share = "[bar.classList[0], bar.getBoundingClientRect().height / e.getBoundingClientRect().height]"
    for (_, source), bars in zip(
        words, browser.each(".gates svg", f"[...e.children].map(bar => {share})"), strict=True
    ):
        assert sum(dict(bars).values()) == pytest.approx(1, abs=0.03)
        assert COLOURS.get(re.match(r"\w+", source)[0], "vocabulary") in dict(bars)


@needs_browser
def test_heat_maps_are_shaded_by_weight(browser, job):
    browser.open(job.page)
    titles = {title.split(":")[0] for title in browser.each("#heat-maps figcaption")}
    assert titles == {"Dialogue-KB", "Inter-KB", "Intra-KB"} if job.model == "kokhan" else titles
    cell = "[Number(cell.title), getComputedStyle(cell).backgroundColor]"
    for cells in browser.each(".heat", f"[...e.querySelectorAll('td[title]')].map(cell => {cell})"):
        (least, coldest), (most, hottest) = min(cells), max(cells)
        assert 0 <= least <= most <= 1
        assert most - least < 0.05 or coldest != hottest


@needs_browser
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_and_fits_a_phone(browser, job, scheme):
    browser.open(job.page, scheme, width=390)
    paper, ink = (
        int(re.search(r"\d+", browser.each("body", f"getComputedStyle(e).{name}")[0])[0])
        for name in ("backgroundColor", "color")
    )
    assert (paper - ink if scheme == "light" else ink - paper) > 180
    assert browser.evaluate("document.documentElement.scrollWidth") <= 390


def write_log(run, steps, spike, halved_after):
    """Ten epochs, and then a line that a kill has torn."""
    run.mkdir()
    rate = 0.008
    with (run / "metrics.jsonl").open("w") as log:
        log.write('{"event": "start", "parameters": 1234567, "ranks": 2, "device": "cpu"}\n')
        for step in range(1, steps + 1):
            loss = 9 if step == spike else 2 - step / steps
            log.write(f'{{"event": "step", "step": {step}, "loss": {loss}, "learning_rate": {rate}}}\n')
            epoch, rest = divmod(10 * step, steps)
            if rest == 0:
                rate /= 2 if epoch in halved_after else 1
                event = {"event": "epoch", "epoch": epoch, "step": step, "learning_rate": rate, "best": epoch < 9}
                log.write(json.dumps(event | {"valid_perplexity": 20 - epoch if epoch > 1 else None}) + "\n")
        log.write('{"event": "step", "st')
    return run


@needs_browser
def test_a_long_log_is_thinned_and_keeps_its_halvings_and_its_spike(browser, tmp_path):
    page = report(write_log(tmp_path / "run", 200_000, 77_777, (1, 4, 9)), tmp_path / "page.html")
    assert page.stat().st_size < 100_000
    browser.open(page)
    assert pairs(browser, "header")["steps logged"] == "200,000"
    assert pairs(browser, "#scores") == {"perplexity": "12.00"}
    assert browser.each("#curves figcaption") == ["Training loss", "Validation perplexity", "Learning rate"]
    axis = browser.each(".base", "[e.getBBox().x, e.getBBox().width]")[0]
    places = browser.each(".halving .rule", f"(e.getBBox().x - {axis[0]}) / {axis[1]}")
    assert places == pytest.approx([0.1, 0.4, 0.9] * 3, abs=0.001)
    highest = browser.each(".band", "[...e.points].reduce((a, b) => b.y < a.y ? b : a).x")[0]
    assert (highest - axis[0]) / axis[1] == pytest.approx(77_777 / 200_000, abs=0.005)
    assert "no model yet" in browser.each("#answers")[0]


@needs_browser
def test_an_unfinished_run_answers_for_as_long_as_its_pack_is_there(browser, data, tmp_path):
    own, run, page = shutil.copy(data, tmp_path / "own.h5"), tmp_path / "run", tmp_path / "page.html"
    train(tiny_configuration(tmp_path, "kokhan"), own.name, run, {"train.max_minutes": 0.001}, cwd=tmp_path, status=75)
    browser.open(report(run, page, "--answers", 2))
    assert pairs(browser, "header")["state"] == "unfinished"
    assert len(browser.each(".answer")) == 2

    own.unlink()
    browser.open(report(run, page))
    assert "no longer where it was" in browser.each("#answers .note")[0]
    assert browser.each(".chart polyline", "e.points.length") == [len(events(run, "step"))] * 2

    shutil.copy(pack(write_corpus(tmp_path / "other")), own)
    assert "has changed" in browser.open(report(run, page)).each("#answers .note")[0]

    polymath("report", "--run", run, "--data", own, "--split", "test", "--out", page, ranks=2)
    assert "the test split of own.h5" in browser.open(page).each("#scores .key")[0]
    assert browser.each("#scores .oracle") == []


@needs_browser
def test_a_sweep_shows_what_it_has_of_failed_and_missing_trials(browser, data, tmp_path):
    variants = {MARKUP: "", "shallow": "model.layers = 1", "refused": "model.hidden = 0", "lost": "model.layers = 3"}
    study, out = tmp_path / "study.toml", tmp_path / FOLDER
    study.write_text(
        f'config = "{tiny_configuration(tmp_path, "kokhan").name}"\n'
        + "".join(f"[[variant]]\nname = {json.dumps(name)}\n{change}\n" for name, change in variants.items())
    )
    polymath("sweep", study, "--data", data, "--out", out, "--local", status=1)
    shutil.rmtree(next(out.glob("trials/lost-*")))

    expect_inert(browser, report(out, tmp_path / "page.html", "--answers", 3))
    assert browser.each("#trials td:first-child") == list(variants)
    assert browser.each("#trials td:nth-child(3)") == ["done", "done", "failed", "waiting"]
    assert "model.hidden" in browser.each("#trials td:last-child")[2]
    assert browser.each("#curves .legend li") == [MARKUP, "shallow"]
    assert len(set(browser.each("#curves polyline", "getComputedStyle(e).stroke"))) == 2
    assert browser.each(".answer .label") == [f"{MARKUP}, seed 1", "shallow, seed 1"] * 3
    assert browser.each("#scores .oracle")
    printed = polymath("sweep", "results", out).stdout
    figures = browser.each("#scores td")
    assert len(figures) > 20 and all(figure in printed for figure in figures)

    assert (
        "search.beam"
        in polymath("report", out, "--out", tmp_path / "no.html", "--set", "search.bean=2", status=2).stderr
    )

    for name in ("best.h5", "metrics.jsonl"):
        next(out.glob(f"trials/shallow-*/run/{name}")).write_text("{damaged}\n")
    browser.open(report(out, tmp_path / "page.html", "--answers", 3))
    assert browser.each(".answer .label") == [f"{MARKUP}, seed 1"] * 3
    assert "metrics.jsonl:1" in browser.each("#curves .note")[0]
    assert "best.h5" in browser.each("#answers .note")[0]


def test_bad_input_is_refused_and_nothing_is_written(tmp_path):
    run, page = write_log(tmp_path / "run", 10, 0, ()), tmp_path / "page.html"
    log = run / "metrics.jsonl"
    before = log.read_text()
    for arguments, message in [
        ((tmp_path, "--out", page), "not the folder of a run"),
        (("--out", page), "name one folder"),
        ((run, "--out", log), "would replace this input"),
        ((run, "--out", page, "--data", tmp_path / "absent.h5"), "absent.h5"),
        ((run, "--out", page, "--split", "dev"), "train, valid or test"),
    ]:
        assert message in polymath("report", *arguments, status=2).stderr
    assert log.read_text() == before
    log.write_text(before.replace('"step": 1,', '"step": "one",'))
    assert "metrics.jsonl:2: step" in polymath("report", run, "--out", page, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
