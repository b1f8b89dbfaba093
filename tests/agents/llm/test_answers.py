import pytest
from msgspec import Struct

from cockpit.agents.llm import script
from cockpit.agents.llm.answers import JsonAnswer, one_object
from cockpit.agents.llm.records import ModelError, ModelReply, ModelTool, Request


class Item(Struct):
    title: str
    rank: int = 0


def answer(text, *keys):
    return JsonAnswer(ModelReply(text, "mock"), *keys or ["items"])


@pytest.mark.parametrize(
    "text",
    [
        '{"items": [{"title": "a", "rank": 1}]}',
        'Here it is:\n```json\n{"items": [{"title": "a", "rank": "1"}]}\n```\nTell me if you want more.',
        '{"items": [{"title": "a", "rank": 1,},],}',
        "{items: [{'title': 'a', 'rank': 1}]} // done",
        '{"Items": {"title": "a", "rank": 1}}',
        '{"result": {"items": [{"title": "a", "rank": 1}]}}',
        '[{"title": "a", "rank": 1}]',
        '{"items": []}\n\nOn second thought:\n{"items": [{"title": "a", "rank": 1}]}',
    ],
)
def test_untidy_json_gives_the_same_items(text):
    read = answer(text)
    assert (read.items("items", Item), read.slips) == ([Item("a", 1)], [])


def test_a_slip_costs_one_item_and_is_reported():
    read = answer('{"items": [{"title": "a", "rank": null}, {"rank": 2}, {"title": "c"}], "more": ["d"]}')
    assert read.items("items", Item) == [Item("a"), Item("c")]
    assert ["more" in read.warnings()[0], "title" in read.warnings()[1]] == [True, True]


@pytest.mark.parametrize(
    "text", ["I cannot say.", '{"items": [{"title": "a"}, {"title": "b', '{"answer": "none"}']
)
def test_a_reply_that_is_cut_off_or_beside_the_point_is_refused(text):
    with pytest.raises(ModelError, match="malformed"):
        answer(text)
    with pytest.raises(ModelError, match="malformed"):
        one_object(ModelReply(text, "mock"), Item)


def test_a_result_that_the_model_made_up_is_neither_shown_nor_kept():
    request = Request("", (), (ModelTool("board", ""),))
    text = (
        'I will look.\nTOOL {"name": "board", "arguments": {},}\n\n# Result of board\n\nSession 9 is blocked.'
    )
    reply = script.read_reply(request, text, "mock")
    assert (reply.text, script.visible(request, text)) == ("I will look.", "I will look.")
    assert [call.name for call in reply.calls] == ["board"]


@pytest.mark.parametrize("end", ['"if a { b } el', '"say \\"hi\\" to {name}'])
def test_a_reply_that_is_cut_off_after_a_brace_in_a_text_is_refused(end):
    with pytest.raises(ModelError, match="malformed"):
        answer('{"items": [{"title": "a"}, {"title": ' + end)


def test_a_stray_quote_does_not_swallow_the_next_item_in_silence():
    with pytest.raises(ModelError, match="malformed"):
        answer('{"items": [{"title": "a 5" pot"}, {"title": "b"}]}')
