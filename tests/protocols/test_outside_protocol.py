"""A protocol with fuzzy clusters and a weight penalty, which uses only what docs/stages.md describes."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

import abm
from abm.protocols import PROTOCOLS

from helpers import finished, model_of, ours, stepped


class WarmCMeans(abm.Clustering):
    """Fuzzy c-means that starts from the last round's memberships."""

    name = "warm_c_means"
    count: int = abm.setting(3, "The number of clusters.", ge=1)

    def cluster(self, meeting):
        points, shares = meeting.format.features(meeting.opinions), meeting.memberships
        if shares is None:
            shares = meeting.order.members.deal(meeting.streams["warm"].random((meeting.members, self.count)))
        for _ in range(10):
            centers = (shares**2).T @ points / (shares**2).sum(0)[:, None]
            closeness = 1 / (((points[:, None] - centers) ** 2).sum(2) + 1e-6)
            shares = closeness / closeness.sum(1, keepdims=True)
        return shares


class ByMembership(abm.Weighting):
    name = "by_total_membership"

    def weigh(self, meeting, labels):
        shares = np.eye(labels.max() + 1)[labels] if meeting.memberships is None else meeting.memberships
        meeting.note("shares", shares, "member", "cluster")
        return abm.Grouping.of(labels, members=shares.max(1), clusters=shares.sum(0))


@dataclass
class LastTwo:
    refused: np.ndarray = abm.per_member(0.0)  # noqa: RUF009


class TwiceInARow(abm.Penalty):
    """Halves the weight of a member who refused in both of the last two rounds."""

    name = "twice_in_a_row"

    def review(self, meeting, grouping, assessment):
        state = meeting.state(LastTwo)
        before = state.refused.reshape(meeting.members, -1)[:, -1]
        state.refused = np.column_stack([before, meeting.seen_to_refuse()])
        return np.where(state.refused.all(1), 0.5, 1)


class TrustedGoFurther(abm.Feedback):
    name = "trusted_go_further"
    uses_trust = True

    def advise(self, meeting, grouping, assessment):
        step = np.where(meeting.trust().received() > 0, 0.4, 0.2)
        return abm.Advice.toward(meeting.format, meeting.reports, assessment.collective, step)


class Outside(abm.Protocol):
    name = "outside"
    composition = (WarmCMeans(), ByMembership(), TwiceInARow(), TrustedGoFurther())


def test_it_keeps_the_contract():
    abm.check_protocol(Outside)


def test_the_penalty_halves_a_refusers_weight_from_its_second_refusal():
    stages = {"clustering": "none", "weighting": "size"}
    model = model_of([[1, 0], [1, 0], [0, 1]], protocol="outside", outside=stages, stop="never", max_rounds=3)
    model.members[2].behavior = "non_cooperative"
    weights = []
    for _ in range(3):
        model.step()
        weights.append(model.members[2].weight)
    assert_allclose(weights, [1 / 3, 0.5 / 2.5, 0.25 / 2.25])


def test_memberships_and_a_table_of_state_follow_members_who_join_and_leave():
    events = [{"round": 2, "join": 4}, {"round": 3, "leave": 0.25}]
    scenario = abm.Scenario(protocol="outside", stop="never", max_rounds=4, population={"members": 12}, events=events)
    shares = abm.run(scenario, trace=True).trace.query("quantity == 'shares'")
    assert shares.groupby("round").member.nunique().tolist() == [12, 12, 16, 12, 12]
    assert_allclose(shares.groupby(["round", "member"], observed=True).value.sum(), 1)


def test_a_stage_sees_a_newcomers_links_only_once_it_has_met_the_newcomer():
    model = stepped(model_of(protocol="outside", stop="never", max_rounds=3))
    abm.DecisionMaker(model)
    assert model.moderator.meeting.trust().members == 50
    assert finished(model).moderator.meeting.trust().members == 51


@pytest.mark.parametrize("scale", [1, 1e-12])
def test_the_scale_of_memberships_does_not_matter(scale):
    class Fixed(abm.Protocol):
        name = "fixed_memberships"

        def cluster(self, meeting):
            return scale * np.array([[3, 1, 0], [1, 1, 2], [1, 0, 3]]) if meeting.round == 0 else np.zeros(3, int)

    model = model_of([[1, 0], [0, 1], [0, 1]], protocol="fixed_memberships", stop="never", max_rounds=1)
    assert_allclose(model.moderator.meeting.memberships, [[1, 0], [1 / 3, 2 / 3], [0.25, 0.75]])
    assert stepped(model).moderator.meeting.memberships is None


def by_rows(meeting, *_):
    return abm.Advice.toward(meeting.format, meeting.reports, 0.5, asked=np.arange(5))


MISTAKES = [
    (abm.Weighting, "weigh", lambda meeting, labels: np.ones(50), "an abm.Grouping"),
    (abm.Weighting, "weigh", lambda meeting, labels: abm.Grouping.of(labels, np.full(50, np.nan)), "finite weights"),
    (abm.Weighting, "weigh", lambda meeting, labels: abm.Grouping.of(labels, None, np.ones(7)), "for each cluster"),
    (abm.Penalty, "review", lambda meeting, *_: np.full(50, np.nan), "factor of 0 or more"),
    (abm.Penalty, "review", lambda meeting, *_: np.linspace(-1, 1, 50), "factor of 0 or more"),
    (abm.Penalty, "review", lambda meeting, grouping, _: grouping.weights, "each of the 50 members"),
    (abm.Penalty, "review", lambda meeting, *_: meeting.note("x", np.ones(3), "member"), "not one value per member"),
    (abm.Penalty, "review", lambda meeting, *_: meeting.note("x", np.ones(3), "clusters"), "did you mean 'cluster'"),
    (abm.Consensus, "measure", lambda meeting, _: 0.5, "an abm.Assessment"),
    (abm.Consensus, "measure", lambda meeting, _: abm.Assessment(np.nan, False, meeting.reports[0]), "finite level"),
    (abm.Consensus, "measure", lambda meeting, _: abm.Assessment(0.5, False, np.ones(5)), r"shape \(10,\)"),
    (abm.Feedback, "advise", lambda meeting, *_: None, "Advice.nothing"),
    (
        abm.Feedback,
        "advise",
        lambda meeting, *_: abm.Advice(*[np.array([0])] * 2, np.array([np.nan])),
        "finite targets",
    ),
    (abm.Feedback, "advise", by_rows, "True or False for each member"),
    (abm.Feedback, "advise", lambda meeting, *_: abm.Advice(*np.array([[1, 0], [0, 0], [1, 1]])), "sorted by member"),
    (abm.Selection, "select", lambda meeting, _: np.ones(3), "each of the 5 alternatives"),
    (abm.Selection, "select", lambda meeting, _: np.full(5, np.nan), "each of the 5 alternatives"),
]


@pytest.mark.parametrize(("base", "method", "mistake", "problem"), MISTAKES)
def test_a_mistake_in_a_stage_is_named_and_gives_no_result(base, method, mistake, problem):
    type("Mistaken", (base,), {"name": "mistaken", method: staticmethod(mistake), "__module__": __name__})
    scenario = abm.Scenario(stop="never", max_rounds=1, cmhp={base.kind: "mistaken"})
    del abm.stages.STAGES[base.kind]["mistaken"]
    with pytest.raises(abm.InputError, match=problem):
        abm.run(scenario, trace=True)


@pytest.mark.parametrize("name", ours(PROTOCOLS))
def test_the_built_in_stages_pass_the_checks_on_a_users_protocol(name):
    heir = type("Heir", (PROTOCOLS[name],), {"name": "heir", "__module__": __name__})
    world = {"events": [{"round": 1, "leave": 0.2}, {"round": 2, "join": 3}], "behaviors": {"non_cooperative": 0.3}}
    world |= {"stop": "never", "max_rounds": 4, "population": {"members": 12}}
    own, built_in = (abm.run(abm.Scenario(protocol=one, **world), trace=True).rounds for one in (heir(), name))
    del PROTOCOLS["heir"]
    assert own.agreement.equals(built_in.agreement)
