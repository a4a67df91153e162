"""The language model's tokens, logits and gradients, beside those of tokenizers, transformers and PEFT."""

import json
import random
import shutil
import subprocess
import unicodedata

import huggingface_hub
import peft
import pytest
import tokenizers
import torch
import transformers
from safetensors.torch import load_file

from bases import KINDS, REAL, train_tokenizer
from harness import BUILD, ROOT, polymath, write_lines

SENTENCES = [
    "It's 12:30, and I'LL pay $1,200.50 for KX-200... won't you?",
    "Größere Straßen kosten 3½ €; l'été à Besançon, İstanbul'da ſ'ſ.",
    "北京故宫的门票是60元，开放时间8:30-17:00。",
    "東京タワーは３３３メートルです。한국어 문장도 있다.",
    "Цена — 250 ₽. Ελληνικά; עברית ١٢٣ العربية ۴۵",
    "नमस्ते दुनिया १२३ ภาษาไทยไม่เว้นวรรค Tiếng Việt Ⅻ ²",
    "👩‍👩‍👧 🇩🇪 👍🏽 a\u200db \ufeff\u00a0\u3000\u2028 x\x0b\x0c\x85\x1c y\0",
    "def f(x):\r\n\t\treturn {x: [1_000]}  \n\n\n   # done   ",
    "<|im_start|>system <|im_end|> <|eot_id|><|endoftext|>",
]


def bench(*arguments):
    result = subprocess.run([BUILD / "polymath-bench", *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def varied_texts():
    rng = random.Random(1)
    texts = [*SENTENCES, *(unicodedata.normalize("NFD", text) for text in SENTENCES), "", " " * 3000 + "a" * 3000]
    texts += (ROOT / "docs/knowledge.md").read_text().split("\n\n")
    for _ in range(1500):
        starts = [(text, rng.randrange(len(text))) for text in rng.choices(texts[: 2 * len(SENTENCES)], k=5)]
        texts.append("".join(text[start : start + rng.randrange(1, 9)] for text, start in starts))
    # Only what Unicode had long ago, since two libraries need not know the same version.
    old = [c for c in map(chr, range(0x20000)) if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs")]
    return texts + ["".join(rng.choices(old, k=12)) for _ in range(500)]


def assert_same_ids(file, tmp_path):
    texts = varied_texts()
    write_lines(tmp_path / "texts.jsonl", texts)
    theirs = tokenizers.Tokenizer.from_file(str(file))
    theirs.encode_special_tokens = True  # as text, which is all that ours does
    ours = map(json.loads, bench("tokenize", file, tmp_path / "texts.jsonl").splitlines())
    for text, ids in zip(texts, ours, strict=True):
        assert ids == theirs.encode(text, add_special_tokens=False).ids, text


@pytest.mark.parametrize("kind", ["smollm", "llama3", "qwen2"])
def test_the_ids_are_those_of_tokenizers(kind, tmp_path):
    description = json.loads(train_tokenizer(kind, varied_texts()[:800], 2500).to_str())
    if kind == "llama3":  # the older spelling of merges, and words that no merge makes
        description["model"]["merges"] = [" ".join(pair) for pair in description["model"]["merges"][:-500]]
    (tmp_path / "tokenizer.json").write_text(json.dumps(description))
    assert_same_ids(tmp_path / "tokenizer.json", tmp_path)


def sequences_for(vocabulary):
    """Two turns of one dialogue, a branch from its middle, a copy, and two others."""
    rng = random.Random(2)
    ids = [rng.randrange(5, vocabulary) for _ in range(200)]
    pairs = [(ids[:60], ids[60:70]), (ids[:100], ids[100:111]), (ids[:30] + ids[120:150], ids[150:160])]
    pairs += [pairs[0], (ids[160:161], ids[161:162]), (ids[170:190], ids[190:])]
    return [{"prompt": prompt, "answer": answer} for prompt, answer in pairs]


def assert_close(ours, theirs, tolerance, name):
    assert (ours - theirs).norm() <= tolerance * theirs.norm() + 1e-7, name


def assert_agrees(base, tmp_path, *settings, tolerance=1e-4):
    model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    sequences = sequences_for(model.config.vocab_size)
    (tmp_path / "sequences.json").write_text(json.dumps(sequences))
    changes = [f"--set={setting}" for setting in (f"model.base={base}", "model.micro_tokens=70", *settings)]
    bench("differentiate", tmp_path / "sequences.json", "--out", tmp_path, *changes)
    if (tmp_path / "adapter").exists():
        model = peft.PeftModel.from_pretrained(model, tmp_path / "adapter", is_trainable=True)

    logits = torch.cat(
        [model(torch.tensor([s["prompt"] + s["answer"]])).logits[0, len(s["prompt"]) - 1 : -1] for s in sequences]
    )
    losses = torch.nn.functional.cross_entropy(
        logits, torch.tensor([id for s in sequences for id in s["answer"]]), reduction="none"
    )
    losses.mean().backward()
    results, gradients = load_file(tmp_path / "results.safetensors"), load_file(tmp_path / "gradients.safetensors")
    assert_close(results["logits"], logits, 1e-4, "logits")
    assert_close(results["log_probabilities"], -losses, tolerance, "losses")
    theirs = {name.replace(".default", ""): p.grad for name, p in model.named_parameters() if p.requires_grad}
    assert gradients.keys() == theirs.keys()
    for name, gradient in theirs.items():
        assert_close(gradients[name], gradient, tolerance, name)

    merged = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    first = sequences[0]
    again = merged(torch.tensor([first["prompt"]])).logits[0, -1]
    assert_close(again, logits[0], 1e-4, "the merged weights")


@pytest.mark.parametrize("kernels", ["tuned", "plain"])
@pytest.mark.parametrize("tuning", ["lora", "full"])
@pytest.mark.parametrize("kind", KINDS)
def test_logits_and_gradients_are_those_of_transformers(bases, kind, tuning, kernels, tmp_path):
    threads = 1 + len(kind) % 3  # so that the attention's backward pass has one lane, or several
    assert_agrees(
        bases[kind], tmp_path, f"model.tuning={tuning}", f"train.kernels={kernels}", f"train.threads={threads}"
    )


@pytest.mark.parametrize("kernels", ["tuned", "plain"])
@pytest.mark.parametrize("tuning", ["lora", "full"])
def test_gradients_in_bfloat16_are_near(bases, tuning, kernels, tmp_path):
    settings = (f"model.tuning={tuning}", f"train.kernels={kernels}", "train.precision=bfloat16")
    assert_agrees(bases["qwen3"], tmp_path, *settings, tolerance=0.05)


def test_a_processor_with_only_avx2_gets_the_same(bases, tmp_path, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert_agrees(bases["smollm"], tmp_path, "train.precision=bfloat16")


def test_the_rotary_settings_of_transformers_4_are_read(bases, tmp_path):
    base = shutil.copytree(bases["llama3"], tmp_path / "base")
    config = json.loads((base / "config.json").read_text())
    config["rope_scaling"] = config.pop("rope_parameters")
    config["rope_theta"] = config["rope_scaling"].pop("rope_theta")
    (base / "config.json").write_text(json.dumps(config))
    assert_agrees(base, tmp_path)


@pytest.mark.needs_hub
@pytest.mark.parametrize("tuning", ["lora", "full"])
def test_the_real_model_agrees(tuning, tmp_path):
    revision = json.loads(polymath("fetch", REAL).stdout)["base_revision"]
    # What we fetched is where the hub's own client looks.
    file = huggingface_hub.hf_hub_download(REAL, "tokenizer.json", revision=revision, local_files_only=True)
    assert_same_ids(file, tmp_path)
    assert_agrees(REAL, tmp_path, f"model.tuning={tuning}", tolerance=1e-3)
