def test_a_mistyped_command_is_answered_with_the_likely_one(hermes):
    assert "Did you mean 'search'?" in hermes("serach", status=2).stderr


def test_the_list_of_commands_cuts_no_summary_short(hermes):
    summaries = hermes("--help").stdout.partition("Commands:")[2]
    assert ("push" in summaries, "..." in summaries) == (True, False)
