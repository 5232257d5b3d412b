// counterplay's soccer predictor inside an agent that is built on librcsc, such as helios-base.
//
// Write predictor.h with `counterplay soccer export --out predictor.h`. Keep one predictor for the match, from
// cps_new(CPS_DEFAULT_CAPACITY) or cps_load, and call predict_opponent with world() at the top of
// SamplePlayer::actionImpl. librcsc turns the pitch so that our team attacks towards +x, so here we are always CPS_LEFT.

#include "predictor.h"
#include <rcsc/player/world_model.h>

static int play_mode(const rcsc::WorldModel &wm) {
    const bool theirs = wm.gameMode().side() == wm.theirSide();
    switch (wm.gameMode().type()) {
    case rcsc::GameMode::PlayOn: return CPS_PLAY_ON;
    case rcsc::GameMode::PenaltyTaken_: return CPS_PENALTY_TAKEN;
    case rcsc::GameMode::KickOff_: return theirs ? CPS_KICK_OFF : CPS_STOPPED;
    case rcsc::GameMode::KickIn_: return theirs ? CPS_KICK_IN : CPS_STOPPED;
    case rcsc::GameMode::GoalieCatch_:  // librcsc stays in this mode through the goalkeeper's free kick.
    case rcsc::GameMode::FreeKick_: return theirs ? CPS_FREE_KICK : CPS_STOPPED;
    case rcsc::GameMode::CornerKick_: return theirs ? CPS_CORNER_KICK : CPS_STOPPED;
    case rcsc::GameMode::GoalKick_: return theirs ? CPS_GOAL_KICK : CPS_STOPPED;
    case rcsc::GameMode::IndFreeKick_: return theirs ? CPS_INDIRECT_FREE_KICK : CPS_STOPPED;
    case rcsc::GameMode::AfterGoal_: return theirs ? CPS_GOAL : CPS_STOPPED;
    default: return CPS_STOPPED;
    }
}

// Call once a cycle. True if an opponent has the ball. `next` is then what he will do with it, and `run` where we can meet it.
bool predict_opponent(cps_predictor *predictor, const rcsc::WorldModel &wm, cps_prediction *next, cps_meeting *run) {
    cps_view view;
    cps_view_init(&view, static_cast<int>(wm.time().cycle()));
    view.play_mode = play_mode(wm);
    view.ball = {wm.ball().pos().x, wm.ball().pos().y, wm.ball().vel().x, wm.ball().vel().y};
    view.ball_seen = wm.ball().seenPosCount() == 0 && wm.ball().seenVelCount() == 0;
    view.observer_side = CPS_LEFT;
    view.observer_unum = wm.self().unum();
    for (const rcsc::AbstractPlayerObject *p : wm.allPlayers()) {
        if (p->posCount() >= 10 || p->isGhost()) continue;  // Out of sight: we do not know where he is.
        cps_known_player *known = cps_add_player(
            &view, p->side() == wm.ourSide() ? CPS_LEFT : CPS_RIGHT, p->unum(),
            {p->pos().x, p->pos().y, p->vel().x, p->vel().y, p->body().degree(), (p->face() - p->body()).degree()});
        if (!known) continue;  // His number is not known.
        // Not seenVelCount(): for another player, librcsc leaves that at 0 once he is out of sight.
        known->seen = p->seenPosCount() == 0 && p->velCount() == 0 && p->bodyCount() == 0;
        known->kicked = p->isKicking();
        known->frozen = p->isTackling();
        if (const rcsc::PlayerType *type = p->playerTypePtr()) {
            known->type.player_decay = type->playerDecay();
            known->type.inertia_moment = type->inertiaMoment();
            known->type.dash_power_rate = type->dashPowerRate();
            known->type.effort = type->effortMax();
            known->type.kickable_margin = type->kickableMargin();
        }
    }
    return cps_observe(predictor, &view, CPS_RIGHT, next) &&
           cps_where_to_run(predictor, &view.players[CPS_LEFT][wm.self().unum() - 1], run);
}

// Where to go before he kicks: to meet the ball if we have a fair chance, or else to the likeliest receiver.
rcsc::Vector2D spot_to_cover(const rcsc::WorldModel &wm, const cps_prediction &next, const cps_meeting &run) {
    const rcsc::AbstractPlayerObject *receiver = next.passing.receiver ? wm.theirPlayer(next.passing.receiver) : nullptr;
    return run.chance >= 0.3 || !receiver ? rcsc::Vector2D(run.spot.x, run.spot.y) : receiver->pos();
}
