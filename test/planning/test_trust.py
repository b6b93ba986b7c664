from social_force_nav.planning.trust import Trust


def after(cornered, free=0.0):
    trust = Trust(period=0.1)
    for is_cornered in [True] * round(10 * cornered) + [False] * round(10 * free):
        trust.update(is_cornered)
    return trust.wariness(held_up=0.0, throng=0.0)


def test_one_lucky_escape_proves_nothing_but_many_do_for_a_while():
    assert after(cornered=0.7) == 1
    assert after(cornered=3, free=2) < 0.05
    assert after(cornered=60, free=25) == 1


def test_a_short_wait_counts_only_in_a_throng_between_walls():
    trust = Trust(period=0.1)
    assert trust.wariness(held_up=5.0, throng=0.5) == 1
    assert trust.wariness(held_up=1.0, throng=2.5) < 0.05
    assert trust.wariness(held_up=17.0, throng=0.0) < 0.05
