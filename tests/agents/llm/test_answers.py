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
    "text",
    ["I cannot say.", '{"items": [{"title": "b', '{"items": [{"title": "5" pot"}]}', '{"answer": "none"}'],
)
def test_a_reply_that_has_nothing_of_use_is_refused(text):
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


def titles(read):
    return [item.title for item in read.items("items", Item)]


def around(middle):
    return answer('{"items": [{"title": "a"}, ' + middle + ', {"title": "c"}]}')


@pytest.mark.parametrize(
    "middle",
    [
        '{"title": "b 5" pot"}',
        '{"title": "b 5", wide", "rank": 2}',
        '{"title": "b}',
        '{"title": "b, "rank": 2}',
        r'{"title": "b in C:\dir\"}',
        r'{"title": "b in C:\dir\new"}',
        '{"title": "b says "hi", then goes"}',
    ],
)
def test_broken_json_costs_its_own_item_and_is_reported(middle):
    read = around(middle)
    assert titles(read) == ["a", "c"]
    assert '"title": "b' in read.warnings()[0]


@pytest.mark.parametrize(
    ("middle", "title"),
    [
        ('{"title": "b" "rank": 2}', "b"),
        ("{“title”: “b”, “rank”: 2}", "b"),
        ('{"title": "two\n\tlines"}', "two\n\tlines"),
        ('{"title": "b"', "b"),
        ('{"title": "b"}}', "b"),
        (r"""{"title": "it\'s"}""", "it's"),
        ('{"title": "http://b", // a remark\n rank: 2}', "http://b"),
    ],
)
def test_a_slip_that_has_one_reading_costs_nothing(middle, title):
    read = around(middle)
    assert (titles(read), read.slips) == (["a", title, "c"], [])


def test_a_missing_comma_between_items_or_lists_costs_nothing():
    read = answer('{"more": ["x" "y"]\n"items": [{"title": "a"} {"title": "b"}]}', "items", "more")
    assert (titles(read), read.items("more", str), read.slips) == (["a", "b"], ["x", "y"], [])


def test_no_piece_of_a_broken_text_passes_for_an_item():
    read = answer('{"items": [\n "a",\n "5" pots, pans, lids",\n "c"\n]}')
    assert (read.items("items", str), len(read.slips)) == (["a", "c"], 1)


def test_a_reply_that_is_cut_off_anywhere_keeps_its_whole_items_and_says_so():
    first, second = '{"items": [{"title": "a"},', r' {"title": "if a { b } say \"hi\"", "rank": 12}'
    for end in range(len(second)):
        read = answer(first + second[:end])
        assert titles(read) == ["a"]
        assert len(read.slips) == 1
    with pytest.raises(ModelError, match="malformed"):
        one_object(ModelReply('{"title": "a", "rank": 1', "mock"), Item)


def test_a_second_answer_replaces_the_first_and_what_it_leaves_out_is_reported():
    read = answer('{"items": [{"title": "a"}, {"title": "b"}]}\nOr rather:\n{"items": [{"title": "b"}]}')
    assert titles(read) == ["b"]
    assert read.slips == [("{'title': 'a'}", "a second answer left it out")]


def test_a_reply_that_lacks_its_last_brace_keeps_every_item():
    read = answer('```json\n{"items": [{"title": "a"}, {"title": "b"}]\n```\nThat is all.')
    assert (titles(read), len(read.slips)) == (["a", "b"], 0)


def test_a_stray_quote_that_lies_in_no_one_item_refuses_the_reply():
    with pytest.raises(ModelError, match="out of place"):
        around('{"title": "b = {"title": "x", "rank": "2"}"}')
