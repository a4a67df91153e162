"""Fetching a base model from a stand-in for the hub, and refusing one that is unsupported or damaged."""

import hashlib
import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from safetensors.torch import load_file, save_file

from harness import polymath
from synthetic import train

FIRST, SECOND = "a" * 40, "b" * 40


class Hub(BaseHTTPRequestHandler):
    """As the real one does, it sends large files from another address."""

    def do_GET(self):
        hub = self.server.hub
        hub.requests.append(
            (self.server is hub.storage, self.path, self.headers["Authorization"], self.headers["Range"])
        )
        revision, name = self.path.split("/")[-2:]
        commit = hub.main if revision == "main" else revision
        file = hub.commits[commit] / name
        if self.server is hub.storage:
            return self.send_file(file.read_bytes(), {"ETag": '"other"'})
        if not self.path.startswith("/owner/tiny/resolve/") or self.headers["Authorization"] != "Bearer secret":
            return self.answer(401)
        if not file.exists():
            return self.answer(404)
        data = file.read_bytes()
        if file.suffix != ".safetensors":
            return self.send_file(data, {"X-Repo-Commit": commit, "ETag": f'W/"{hashlib.sha1(data).hexdigest()}"'})
        location = f"http://127.0.0.1:{hub.storage.server_port}/{commit}/{name}"
        tag = f'"{hashlib.sha256(data).hexdigest()}"'
        return self.answer(302, {"X-Repo-Commit": commit, "X-Linked-ETag": tag, "Location": location}, b"moved")

    def send_file(self, data, headers):
        hub = self.server.hub
        fault = hub.faults.pop(0) if hub.faults and self.server is hub.storage else None
        if self.headers["Range"] and fault != "no ranges":
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
            return self.answer(206, headers, data[start:])
        sent = {"cut": data[:1000], "damaged": data[:-1] + bytes([data[-1] ^ 1])}.get(fault, data)
        return self.answer(200, headers | {"Content-Length": len(data)}, sent)

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(bases, tmp_path, monkeypatch):
    hub, storage = (ThreadingHTTPServer(("127.0.0.1", 0), Hub) for _ in range(2))
    hub.hub = storage.hub = hub
    hub.storage, hub.requests, hub.faults = storage, [], []
    hub.main, hub.commits, hub.cache = FIRST, {FIRST: bases["qwen3"], SECOND: bases["smollm"]}, tmp_path / "home/hub"
    for name in [name for name in os.environ if name.startswith("HF_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_TOKEN", "secret")
    for server in (hub, storage):
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield hub
    for server in (hub, storage):
        server.shutdown()
        server.server_close()


def fetch(name="owner/tiny", *options, status=0):
    result = polymath("fetch", name, *options, status=status)
    return json.loads(result.stdout) if status == 0 else result.stderr


def test_it_fills_the_usual_cache_once_and_keeps_the_token_to_the_hub(hub):
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(lambda _: fetch(), range(3)))
    assert records[0] == records[1] == records[2]
    assert records[0]["base_revision"] == FIRST
    assert records[0]["base_sha256"] == fetch(hub.commits[FIRST])["base_sha256"]
    from_storage = [(path, token) for is_storage, path, token, _ in hub.requests if is_storage]
    assert len(set(from_storage)) == len(from_storage) > 1
    assert {token for _, token in from_storage} == {None}
    for file in hub.commits[FIRST].glob("model*"):
        cached = huggingface_hub.hf_hub_download("owner/tiny", file.name, cache_dir=hub.cache, local_files_only=True)
        assert os.path.getsize(cached) == file.stat().st_size
    hub.requests.clear()
    assert fetch() == records[0]
    assert hub.requests == []


@pytest.mark.parametrize("faults", [["cut"], ["cut", "no ranges"]])
def test_a_broken_download_goes_on(hub, faults):
    hub.faults = faults
    assert fetch()["base_sha256"] == fetch(hub.commits[FIRST])["base_sha256"]
    assert "bytes=1000-" in [part for *_, part in hub.requests]


def test_damage_on_the_way_or_in_the_cache_is_caught(hub):
    hub.faults = ["damaged"]
    assert "arrived damaged" in fetch(status=1)
    fetch()
    blob = next(hub.cache.rglob("model-00001*")).resolve()
    blob.write_bytes(blob.read_bytes()[:-1] + b"\xff")
    assert f"Delete {blob}" in fetch(status=2)
    blob.unlink()
    fetch()


def test_what_cannot_be_fetched_says_why(hub, monkeypatch):
    assert "Check the name" in fetch("owner/other", status=2)
    assert not (hub.cache / "models--owner--other").exists()
    assert "neither a folder nor a name" in fetch("../../owner/tiny", status=2)
    monkeypatch.setenv("HF_TOKEN", "wrong")
    assert "HF_TOKEN" in fetch(status=2)
    hub.requests.clear()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "polymath fetch owner/tiny" in fetch(status=2)
    assert hub.requests == []


def test_a_run_keeps_its_revision_when_the_branch_moves(hub, tiny_pack, tmp_path):
    changes = {"model.base": "owner/tiny", "train.max_steps": 1}
    train("configs/lm.toml", tiny_pack, tmp_path / "run", changes, ranks=2)
    shutil.rmtree(hub.cache)
    hub.main = SECOND
    assert fetch()["base_revision"] == SECOND
    train("configs/lm.toml", tiny_pack, tmp_path / "run", changes | {"train.max_steps": 2})
    assert json.loads((tmp_path / "run/run.json").read_text())["base_revision"] == FIRST


def change(file, **changes):
    return lambda base: (base / file).write_text(json.dumps(json.loads((base / file).read_text()) | changes))


def change_weights(edit):
    return lambda base: save_file(edit(load_file(base / "model.safetensors")), base / "model.safetensors")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (change("config.json", model_type="gpt2"), "the architecture 'gpt2' is not supported"),
        (change("config.json", rope_parameters={"rope_type": "yarn"}), "'yarn' is not supported"),
        (change("config.json", quantization_config={}), "a quantized model is not supported"),
        (change("config.json", use_sliding_window=True), "use_sliding_window: is not supported"),
        (change("config.json", num_hidden_layers=3), "lack model.layers.2."),
        (change("config.json", intermediate_size=100), "has the shape [112, 64], but config.json implies [100, 64]"),
        (change("config.json", vocab_size=10), "but vocab_size is 10"),
        (change("config.json", max_position_embeddings=512), "no room for an answer"),
        (change("tokenizer.json", pre_tokenizer={"type": "Metaspace"}), "'Metaspace' step is not supported"),
        (change("tokenizer.json", added_tokens=[]), "neither ChatML's roles nor Llama 3's"),
        (change_weights(lambda all: {name: each.long() for name, each in all.items()}), "is of the type I64"),
        (lambda base: (base / "model.safetensors").unlink(), "has no model.safetensors"),
        (lambda base: os.truncate(base / "model.safetensors", 50_000), "the file is cut short"),
        (lambda base: (base / "model.safetensors").write_text("version 1\noid sha256:0\n"), "Git LFS"),
    ],
)
def test_an_unsupported_or_damaged_model_is_refused_by_name(bases, tiny_pack, tmp_path, spoil, message):
    base = shutil.copytree(bases["smollm"], tmp_path / "base")
    spoil(base)
    refusal = train("configs/lm.toml", tiny_pack, tmp_path / "run", {"model.base": base}, status=2).stderr
    assert message in refusal
    assert str(base) in refusal
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("kind", ["llama3", "qwen2", "qwen3"])
def test_each_architecture_trains_and_answers(bases, tiny_pack, tmp_path, kind):
    changes = {"model.base": bases[kind], "train.max_epochs": 1, "train.batch": 2}
    train("configs/lm.toml", tiny_pack, tmp_path, changes | {"model.tuning": "full", "train.learning_rate": 0.01})
    scores = json.loads(polymath("evaluate", "--run", tmp_path, "--data", tiny_pack, "--json").stdout)
    assert scores["exact"] == 100
