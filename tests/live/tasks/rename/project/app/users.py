"""The accounts."""

USERS = {1: {"name": "Ada", "admin": True}, 2: {"name": "Bo", "admin": False}}


def get_usr(user_id):
    return USERS.get(user_id)
