"""Predict what the ball holder does next in RoboCup 2D soccer."""

from counterplay.soccer.logs.rcl import read_commands
from counterplay.soccer.match import Match, Step, read_match
from counterplay.soccer.parameters import PlayerType, ServerParameters
from counterplay.soccer.passing.forecast import LikelyPath, Meeting, PassForecast
from counterplay.soccer.passing.plays import Play, plays_in
from counterplay.soccer.physics.inverse import recover_action
from counterplay.soccer.predictor.baselines import IdlePredictor, MajorityPredictor
from counterplay.soccer.predictor.matches import predict_match
from counterplay.soccer.predictor.online import ActionPredictor, KeeperPredictor, Predictor
from counterplay.soccer.predictor.paper_method import PaperPredictor
from counterplay.soccer.predictor.prediction import Precedent, Prediction
from counterplay.soccer.predictor.scoring import Score, predict_through
from counterplay.soccer.situation import Action, Mover, Player, Situation, Spell

__all__ = [
    "Action",
    "ActionPredictor",
    "IdlePredictor",
    "KeeperPredictor",
    "LikelyPath",
    "MajorityPredictor",
    "Match",
    "Meeting",
    "Mover",
    "PaperPredictor",
    "PassForecast",
    "Play",
    "Player",
    "PlayerType",
    "Precedent",
    "Prediction",
    "Predictor",
    "Score",
    "ServerParameters",
    "Situation",
    "Spell",
    "Step",
    "plays_in",
    "predict_match",
    "predict_through",
    "read_commands",
    "read_match",
    "recover_action",
]
