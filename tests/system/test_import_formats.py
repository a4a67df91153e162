"""Each format's exact output, from invented fixtures."""

import json
import random
import shutil

from test_import import FIXTURES, copy_of, imported, refusal, replace_in, write_splits


def user(text, **more):
    return {"speaker": "user", "text": text, **more}


def system(text, **more):
    return {"speaker": "system", "text": text, **more}


def tables(**rows):
    return {"tables": rows}


def assert_same(actual, expected):
    """Order counts too: a row's first column names it."""
    assert actual == expected
    assert json.dumps(actual) == json.dumps(expected)


def test_kdconv(tmp_path):
    splits, report = imported("kdconv", FIXTURES / "kdconv", tmp_path)
    tower = {
        "triples": [["云杉塔", "周边景点", "9号仓库"], ["云杉塔", "周边景点", "青石桥"]],
        "texts": {"云杉塔": "一座七层木塔。"},
        "infoboxes": {"云杉塔": {"开放时间": "全天", "门票": "5元"}},
    }
    turns = ["你去过云杉塔吗？", "去过，门票5元，旁边是青石桥和9号仓库。", "它是一座木塔，全天开放。"]
    assert_same(
        splits["train"],
        [{"id": "travel/train/0", "turns": [{"text": text} for text in turns], "knowledge": tower, "oracle": True}],
    )
    assert splits["valid"][0]["knowledge"] == {
        "triples": [["Blue Kite", "所属专辑", "纸船"]],
        "infoboxes": {"Blue Kite": {"获得奖项": ["金帆奖", "银铃奖"]}},
    }
    namesakes = {"infoboxes": {"雾港（新版）": {"类型": "喜剧、动画"}, "雾港（旧版）": {"片长": "90分钟"}}}
    assert [dialogue.get("knowledge") for dialogue in splits["test"]] == [namesakes, None]
    assert "1 cited facts with an empty name, attribute or value (first: travel/train/0)" in report


CROSSWOZ_TABLES = tables(
    attraction=[
        {"名称": "云杉塔", "门票": "5", "评分": "4.0", "周边酒店": ["松风旅舍", "远山宾馆"]},
        {"名称": "青石桥", "门票": "0", "评分": None, "周边酒店": None},
    ],
    metro=[{"名称": "云杉塔", "地铁": "北坡站A口"}],
    taxi=[{"车型": "#CX", "车牌": "#CP"}],
)


def test_crosswoz(tmp_path):
    splits, report = imported("crosswoz", FIXTURES / "crosswoz", tmp_path)
    turns = [user("想吃豆花。"), system("去半碗面馆吧。")]
    knowledge = tables(restaurant=[{"名称": "半碗面馆", "推荐菜": "豆花"}])
    assert_same(splits["valid"], [{"id": "7", "turns": turns, "knowledge": knowledge, "oracle": True}])
    assert_same([dialogue["knowledge"] for dialogue in splits["test"]], [CROSSWOZ_TABLES])
    assert "1 selected results that the database lacks (first: '无名亭' in 12)" in report


def test_crosswoz_with_no_oracle(tmp_path):
    source = copy_of("crosswoz", tmp_path)
    replace_in(source / "database/hotel_db.json", '"茶室"', r'"茶室, \"小\""')
    splits, _ = imported("crosswoz-open", source, tmp_path / "out")
    assert_same(splits["valid"], [{"id": "7", "turns": [user("想吃豆花。"), system("去半碗面馆吧。")]}])
    written = {path.stem: path.read_text() for path in (tmp_path / "out/knowledge/tables").iterdir()}
    assert set(written) == {"景点", "酒店", "餐馆", "地铁", "出租"}
    assert written["酒店"] == '名称,价格,酒店设施\n竹影客栈,815,"茶室, ""小"""\n'
    assert written["景点"].splitlines() == [
        "名称,门票,评分,周边酒店,周边酒店,周边酒店",
        "青石桥,0,,竹影客栈,,",
        "云杉塔,5,4.0,竹影客栈,松风旅舍,远山宾馆",
    ]
    replace_in(source / "val.json", '"usr"', '"who"')
    assert "must be 'usr' or 'sys'" in refusal("crosswoz-open", source, tmp_path / "none")


def test_crosswoz_is_found_among_the_other_corpora_of_its_repository(tmp_path):
    data = tmp_path / "checkout/data"
    copy_of("crosswoz", data)
    shutil.copytree(FIXTURES / "crosswoz/database", tmp_path / "checkout/code/database")
    (data / "camrest").mkdir()
    (data / "camrest/train.json").write_text("[]")
    (data / "camrest/test.json.zip").write_text("not downloaded")
    splits, _ = imported("crosswoz", tmp_path / "checkout", tmp_path / "out")
    assert [len(dialogues) for dialogues in splits.values()] == [0, 1, 1]


def test_risawoz(tmp_path):
    splits, report = imported("risawoz", FIXTURES / "risawoz", tmp_path)
    turns = [user("推荐一部喜剧。"), system("雾港第二部。"), user("电视剧呢？"), system("Kite's Tale。")]
    knowledge = tables(
        movie=[{"片名": "雾港 第二部", "类型": "喜剧", "片长": "90分钟"}],
        tv=[{"片名": "Kite's Tale", "类型": "喜剧", "集数": "12", "完结": "true"}],
    )
    assert_same(splits["train"], [{"id": "film###1", "turns": turns, "knowledge": knowledge, "oracle": True}])
    trip = tables(
        train=[{"车次信息": "G901，南湾-北坡", "目的地": "北坡", "票价": "12.5"}],
        weather=[{"城市": "北坡", "日期": "下周一", "天气": "晴"}],
    )
    assert_same([dialogue["knowledge"] for dialogue in splits["test"]], [trip])
    assert "3 rows looked up but not named" in report
    assert "1 rows that fit no table of the database" in report


def test_risawoz_is_read_once_from_a_release_that_repeats_it(tmp_path):
    source = copy_of("risawoz", tmp_path)
    for folder in ("source-data", "task5-data"):
        (source / folder).mkdir()
        for name in ("all_train2.json", "all_(3)_new.json"):
            shutil.copy(source / "all_train2.json", source / folder / name)
        for name in ("all_test1.json", "multi_test1.json"):
            shutil.copy(source / "all_test1.json", source / folder / name)
    splits, _ = imported("risawoz", source, tmp_path / "a")
    assert splits == imported("risawoz", FIXTURES / "risawoz", tmp_path / "b")[0]


def test_risawoz_reads_a_list_of_any_name_only_with_splits(tmp_path):
    source = copy_of("risawoz", tmp_path)
    (source / "all_train2.json").rename(source / "sample.json")
    (source / "all_test1.json").unlink()
    assert "--splits reads them" in refusal("risawoz", source, tmp_path / "out")
    splits, _ = imported("risawoz", source, tmp_path / "out", *write_splits(source, valid=["film###1"]))
    assert [dialogue["id"] for dialogue in splits["valid"]] == ["film###1"]


def test_glmp_camrest(tmp_path):
    turns = [
        user("somewhere in the north please"),
        system("copper_pot is at st._olm's_lane", entities=["copper_pot", "st._olm's_lane"]),
        user("thanks"),
        system("goodbye", entities=[]),
    ]
    knowledge = tables(restaurant=[{"poi": "copper_pot", "area": "north", "address": "st._olm's_lane"}])
    assert_same(
        imported("glmp", FIXTURES / "glmp", tmp_path)[0]["train"],
        [
            {"id": "train/0", "turns": turns, "knowledge": knowledge},
            {"id": "train/1", "turns": [user("any lunar food ?"), system("there is none", entities=["lunar"])]},
        ],
    )


def test_glmp_smd(tmp_path):
    splits, report = imported("glmp", FIXTURES / "glmp", tmp_path)
    weather = [
        {"date": "today", "day": "monday"},
        {"location": "vell_bay", "day": "monday", "weather": "fog", "low": "20f", "high": "40f"},
        {"location": "vell_bay", "day": "tuesday", "weather": "hail"},
    ]
    schedule = [
        {"event": "rowing", "time": "5pm", "date": "friday"},
        {"event": "rowing", "time": "9am", "party": "coach"},
    ]
    navigate = [{"poi": "crumb_house", "distance": "2_miles", "poi_type": "bakery"}]
    assert_same(
        [dialogue["knowledge"] for dialogue in splits["valid"]],
        [tables(weather=weather), tables(schedule=schedule), tables(navigate=navigate)],
    )
    assert f"1 lines of knowledge of no known shape (first: {FIXTURES}/glmp/dev.txt:14)" in report


def test_glmp_multiwoz(tmp_path):
    turns = [user("book reed_lodge"), system("your reference is zq41", entities=["zq41"])]
    rows = [{"name": "reed_lodge", "area": "east", "ref": "zq41"}, {"name": "reed_lodge", "area": "east"}]
    splits, report = imported("glmp", FIXTURES / "glmp", tmp_path)
    assert_same(splits["test"], [{"id": "test/0", "turns": turns, "knowledge": tables(hotel=rows), "oracle": True}])
    assert "1 repeated rows, given once" in report


def test_convlab_puts_results_on_the_turn_that_asks_for_them(tmp_path):
    splits, report = imported("convlab", FIXTURES / "convlab", tmp_path)
    forecast = {"location": "vell bay", "monday": "fog", "monday_low": "20F", "monday_high": "40F", "note": None}
    turns = [
        user("Weather in vell bay?", knowledge=tables(weather=[forecast])),
        system("Fog on monday."),
        user("And a bakery?", knowledge=tables(shops=[{"shop_name": "Crumb House", "city": "vell bay"}])),
        system("Try Crumb House."),
    ]
    assert_same(splits["train"], [{"id": "toy-train-0", "turns": turns}])
    assert "1 dialogues of no split; --splits can place them (first: toy-extra-0)" in report


def test_convlab_looks_a_state_up_where_there_are_no_results(tmp_path):
    knowledge = tables(
        ferry=[{"name": "Heron", "pricerange": "cheap", "leaveAt": "10:15", "fare_adult": "4", "fare_child": "2"}],
        ferry_booking=[{"name": "Heron", "reference": "zq41"}],
    )
    turns = [user("A cheap ferry after 9:30.", knowledge=knowledge), system("Booked the Heron: zq41.")]
    splits, _ = imported("convlab", FIXTURES / "convlab", tmp_path)
    assert_same(splits["valid"], [{"id": "toy-validation-0", "turns": turns, "oracle": True}])


def test_convlab_camrest_is_no_oracle(tmp_path):
    data = copy_of("convlab", tmp_path) / "data"
    (data / "ferry_db.json").rename(data / "CamRestDB.json")
    text = (data / "dialogues.json").read_text()
    (data / "dialogues.json").write_text(text.replace('"toy"', '"camrest"').replace('"ferry"', '"restaurant"'))
    replace_in(data / "dialogues.json", '"booked"', '"unused"')
    (dialogue,) = imported("convlab", data, tmp_path / "out")[0]["valid"]
    assert [row["name"] for row in dialogue["turns"][0]["knowledge"]["tables"]["restaurant"]] == ["Heron"]
    assert "oracle" not in dialogue


def test_convlab_fills_in_the_rows_that_crosswoz_only_names(tmp_path):
    data = shutil.copytree(FIXTURES / "crosswoz/database", tmp_path / "data")
    turns = [
        {"speaker": "user", "utterance": "怎么去？"},
        {"speaker": "system", "utterance": "坐地铁。", "db_results": {"地铁": [{"名称": "(终点) 云杉塔"}]}},
    ]
    record = {"dataset": "crosswoz", "data_split": "test", "dialogue_id": "crosswoz-test-0", "turns": turns}
    (data / "dialogues.json").write_text(json.dumps([record]))
    (dialogue,) = imported("convlab", data, tmp_path / "out")[0]["test"]
    assert dialogue["turns"][0]["knowledge"] == tables(metro=CROSSWOZ_TABLES["tables"]["metro"])
    assert dialogue["oracle"]


def test_smd_reads_as_glmps_files_of_the_same_dialogues_would(tmp_path):
    files = {
        "train": """#navigate#
            0 1_miles no_carts tea_room poi j_._b_._kettles
            0 j_._b_._kettles distance 1_miles
            0 j_._b_._kettles traffic_info no_carts
            0 j_._b_._kettles poi_type tea_room
            0 j_._b_._kettles address 12_larch_ave
            1 any tea_room ? not mother_moss_s , it s shut\t\
we are 1_miles from j_._b_._kettles , at 12_larch_ave wren likes j_._b_._kettles !\t\
['1_miles', 'j_._b_._kettles', '12_larch_ave', 'wren']""",
        "dev": """#weather#
            0 today monday
            0 port_ember monday clear_skies
            0 port_ember monday low 20f
            0 port_ember monday high 40f
            1 in port_ember\tclear_skies , 20f - 40f\t['clear_skies', '20f', '40f']""",
        "test": """#schedule#
            0 doctor_appointment time 3pm
            0 doctor_appointment date the_5th
            0 doctor_appointment party wren
            1 when is my doctor_appointment ?\ton may 5th at 3pm , after rowing\t['5th', '3pm', 'rowing']""",
    }
    (tmp_path / "glmp").mkdir()
    for name, text in files.items():
        (tmp_path / f"glmp/{name}.txt").write_text(text)
    expected, _ = imported("glmp", tmp_path / "glmp", tmp_path / "expected")
    splits, report = imported("smd", FIXTURES / "smd", tmp_path / "out")
    for split, name in {"train": "drive", "valid": "sky", "test": "diary"}.items():
        assert_same(splits[split], [expected[split][0] | {"id": name}])
    assert "1 exchanges with an empty turn (first: sky)" in report
    assert "1 dialogues with no exchange (first: unanswered)" in report


def test_smd_finds_an_entity_amid_any_words_and_marks(tmp_path):
    draw = random.Random(1)
    mentions = {"PORT  Ember": "port_ember", "3 pm": "3pm", "tea rooms": "tea_room", "J.B.Kettles": "j_._b_._kettles"}
    noise = ["'", ".", "-", "re", "pm", "7", "9f", "tea", "port", "é", "\t", ","]
    dialogues, wanted = [], []
    for index in range(200):
        mention = draw.choice(list(mentions))
        text = " ".join([*draw.choices(noise, k=draw.randrange(6)), mention, *draw.choices(noise, k=draw.randrange(6))])
        turns = [{"speaker": speaker, "utterance": text, "db_results": {}} for speaker in ("user", "system")]
        dialogues.append({"dataset": "kvret", "data_split": "train", "dialogue_id": index, "turns": turns})
        wanted.append([mentions[mention]])
    source = copy_of("smd", tmp_path)
    (source / "data/dialogues.json").write_text(json.dumps(dialogues))
    answers = [dialogue["turns"][1] for dialogue in imported("smd", source, tmp_path / "out")[0]["train"]]
    assert [answer["entities"] for answer in answers] == wanted
    assert all(answer["entities"][0] in answer["text"].split(" ") for answer in answers)
