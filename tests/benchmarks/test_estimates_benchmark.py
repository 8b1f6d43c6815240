import pandas


def test_it_tells_a_good_classifier_from_chance(run, tmp_path):
    moods = {"late": "negative", "lovely": "positive"}
    rows = [
        {"text": f"{word} ferry {at}", "airline_sentiment": mood}
        for at in range(200)
        for word, mood in moods.items()
    ]
    pandas.DataFrame(rows).to_csv(tmp_path / "airlines.csv")
    lines = {line.split()[0]: line for line in run("estimates", tmp_path / "airlines.csv", 3, 60)}
    good, chance = (float(lines[name].split("by")[1].split("%")[0]) for name in ("good", "chance"))
    assert "held 100.0%" in " ".join(lines["good"].split()) and good > 50 > 10 > chance
