import unittest

from app import access, mail, users


class App(unittest.TestCase):
    def test_only_the_new_name_is_there(self):
        self.assertEqual([name for name in dir(users) if name.islower() and name[0] != "_"], ["find_user"])

    def test_greeting(self):
        self.assertEqual(mail.greeting(2), "Dear Bo,")

    def test_access(self):
        self.assertEqual([access.may_delete(number) for number in (1, 2, 3)], [True, False, False])
