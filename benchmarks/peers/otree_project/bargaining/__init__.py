"""Alternating offers in oTree, on a live page, which is its quickest way. Every move is stored."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models


class C(BaseConstants):
    NAME_IN_URL = "bargaining"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 1
    LOW = 10_000
    HIGH = 11_000


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    mover = models.IntegerField(initial=1)
    moves = models.IntegerField(initial=0)
    price = models.IntegerField(initial=0)


class Player(BasePlayer):
    pass


class Move(ExtraModel):
    player = models.Link(Player)
    number = models.IntegerField()
    price = models.IntegerField()


class Bargain(Page):
    @staticmethod
    def live_method(player, move):
        """An empty message asks how the match stands. Offers and rejections take turns."""
        group = player.group
        if move and player.id_in_group == group.mover:
            if group.moves % 2 == 0:
                assert C.LOW <= move["price"] <= C.HIGH
                group.price = move["price"]
                group.mover = 3 - group.mover
            Move.create(player=player, number=group.moves, price=group.price)
            group.moves += 1
        by_buyer = (group.moves + 3) // 4 + group.moves // 4
        turns = {1: by_buyer, 2: group.moves - by_buyer}
        return {
            seat: {"mine": seat == group.mover, "turn": turn, "price": group.price}
            for seat, turn in turns.items()
        }


page_sequence = [Bargain]
