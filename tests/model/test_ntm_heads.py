import torch

from oonp.model.ntm_heads import ReadHead, WriteHead

MEMORY = torch.eye(4).unsqueeze(0)
ON_SLOT_0 = torch.tensor([[1.0, 0, 0, 0]])
HIGH, LOW = 20.0, -20.0


def set_head_outputs(head, *, key=(0, 0, 0, 0), gate=HIGH, shift=(LOW, HIGH, LOW), vectors=()):
    head.projection.weight.data.zero_()
    head.projection.bias.data = torch.tensor([*key, HIGH, 1.0, gate, *shift, *vectors])
    return head


def test_a_head_finds_a_slot_by_its_content():
    read, _ = set_head_outputs(ReadHead(1, 4), key=(0, 0, 1, 0))(torch.zeros(1, 1), MEMORY, ON_SLOT_0)
    assert torch.allclose(read, MEMORY[:, 2], atol=1e-4)


def test_a_closed_gate_shifts_the_previous_weighting_circularly():
    _, weights = set_head_outputs(ReadHead(1, 4), gate=LOW, shift=(LOW, LOW, HIGH))(
        torch.zeros(1, 1), MEMORY, ON_SLOT_0
    )
    assert torch.allclose(weights, torch.tensor([[0.0, 0, 0, 1]]), atol=1e-4)


def test_a_write_erases_and_adds_only_at_the_addressed_slot():
    head = set_head_outputs(WriteHead(1, 4), gate=LOW, vectors=(HIGH, HIGH, HIGH, HIGH, 0, HIGH, 0, 0))
    memory, _ = head(torch.zeros(1, 1), MEMORY, ON_SLOT_0)
    assert torch.allclose(memory, MEMORY[:, [1, 1, 2, 3]], atol=1e-4)
