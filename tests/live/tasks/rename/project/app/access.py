"""Who may do what."""

from app import users


def may_delete(user_id):
    user = users.get_usr(user_id)
    return bool(user and user["admin"])
