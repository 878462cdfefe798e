"""The wording of mail."""

from app.users import get_usr


def greeting(user_id):
    return f"Dear {get_usr(user_id)['name']},"
