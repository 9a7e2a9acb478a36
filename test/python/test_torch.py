"""PyTorch models. `make test-torch` installs what these need."""

from pathlib import Path

import hlo
import pytest

torch = pytest.importorskip("torch")


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.norm = torch.nn.Embedding(9, 4), torch.nn.BatchNorm1d(3)

    def forward(self, tokens, gain=1):
        return {"hidden": self.norm(self.embed(tokens % 9)) * gain, "tokens": tokens + 1, "nothing": None}


TOKENS = torch.tensor([[1, 2, 3], [4, 5, 1 << 40]])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_it_gives_pytorchs_results(dtype):
    model = Model().eval().to(dtype)
    compiled = hlo.from_torch(model, TOKENS)
    for tokens, gain in (TOKENS, 1), (TOKENS.repeat(2, 1), 1), (TOKENS, 3):
        torch.testing.assert_close(compiled(tokens, gain=gain), model(tokens, gain))


def test_training_is_refused():
    with pytest.raises(hlo.UnsupportedError, match="changes its inputs or buffers"):
        hlo.from_torch(Model(), TOKENS)
    with pytest.raises(hlo.UnsupportedError, match="does not give PyTorch's results"):
        hlo.from_torch(torch.nn.Dropout(), torch.ones(99))


def test_the_chat_example_gives_the_tokens_of_transformers(script):
    transformers = pytest.importorskip("transformers")
    name, turns = "HuggingFaceTB/SmolLM2-135M-Instruct", [{"role": "user", "content": "Why is the sky blue?"}]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    answer = model.generate(**prompt, max_new_tokens=200, do_sample=False)[0, prompt["input_ids"].shape[1] :]
    example = (Path(__file__).parents[2] / "examples/chat.py").read_text()
    assert script(example).startswith(tokenizer.decode(answer, skip_special_tokens=True))
