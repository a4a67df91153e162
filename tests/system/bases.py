"""Small random language models, as transformers saves them."""

import json

import tokenizers
import torch
import transformers
from tokenizers import decoders, normalizers, pre_tokenizers

from harness import ROOT

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
CHATML = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
LLAMA3_MARKS = ["<|begin_of_text|>", "<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
# The configuration's class and settings, the type of the weights, and the largest file.
KINDS = {
    "smollm": (transformers.LlamaConfig, {"tie_word_embeddings": True}, torch.bfloat16, "1GB"),
    "llama3": (
        transformers.LlamaConfig,
        {"rope_parameters": LLAMA3_ROPE, "attention_bias": True, "mlp_bias": True},
        torch.float16,
        "100KB",
    ),
    "qwen2": (transformers.Qwen2Config, {"tie_word_embeddings": True}, torch.float32, "1GB"),
    "qwen3": (transformers.Qwen3Config, {"head_dim": 24}, torch.bfloat16, "100KB"),
}


def train_tokenizer(kind, texts, size):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ignore_merges=kind == "llama3"))
    if kind == "smollm":
        steps = [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    else:
        pattern = QWEN_PATTERN.replace(r"|\p{N}|", r"|\p{N}{1,3}|") if kind == "llama3" else QWEN_PATTERN
        steps = [
            pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Sequence(steps), decoders.ByteLevel()
    if kind.startswith("qwen"):
        tokenizer.normalizer = normalizers.NFC()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=LLAMA3_MARKS if kind == "llama3" else CHATML,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def write_base(folder, kind, seed=0):
    """Its tokenizer knows the example shop's words."""
    lines = (ROOT / "examples/shop/chats.jsonl").read_text().splitlines()
    texts = [message["content"] for line in lines for message in json.loads(line)["messages"]]
    texts += ["system user assistant {A} {A price}, {B name}. {C: products | lowest highest"] * 200
    tokenizer = train_tokenizer(kind, texts, 700)
    make_config, settings, dtype, largest_file = KINDS[kind]
    config = make_config(
        vocab_size=tokenizer.get_vocab_size() + 5,
        hidden_size=64,
        intermediate_size=112,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        initializer_range=0.08,
        **settings,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for weights in model.parameters():
        if weights.dim() == 1:  # biases start at zero and gains at one, which would hide mistakes
            weights.data += 0.1 * torch.randn_like(weights)
    model.to(dtype).save_pretrained(folder, max_shard_size=largest_file)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder
