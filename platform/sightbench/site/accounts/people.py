"""What maintainers do with accounts."""

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from sightbench.core.errors import Refusal, unknown
from sightbench.site.accounts.models import User
from sightbench.site.accounts.roles import OPERATOR
from sightbench.site.accounts.teams import leave_team


@transaction.atomic
def add_user(username: str, role: str, email: str = "") -> User:
    """With no password: a sign-in link or a token opens the account."""
    user = User(username=username.lower(), role=role, email=email.lower())
    user.set_unusable_password()
    try:
        user.full_clean(exclude=["team"])
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user.save()
    if email:
        EmailAddress.objects.create(user=user, email=user.email, primary=True)
    return user


def user_named(name: str) -> User:
    if user := User.objects.filter(username=name.lower()).first():
        return user
    raise unknown("account", name, User.objects.values_list("username", flat=True))


def waiting_for_approval() -> QuerySet[User]:
    return User.objects.filter(role=User.Role.VISITOR, is_active=True)


def _maintainers() -> QuerySet[User]:
    return User.objects.filter(role=User.Role.MAINTAINER, is_active=True)


def is_only_maintainer(user: User) -> bool:
    return list(_maintainers()[:2]) == [user]


def everyone() -> QuerySet[User]:
    """Those who wait for approval come first."""
    users = User.objects.select_related("team")
    return users.order_by("-is_active", "-role", "-pk")


@transaction.atomic
def change_account(
    user: User, *, role: str | None = None, active: bool | None = None, own_team: bool = False
) -> None:
    had_one = bool(_maintainers().select_for_update(no_key=True))
    user.role = role or user.role
    user.is_active = user.is_active if active is None else active
    if own_team and user.team.members.count() > 1:
        leave_team(user, by=OPERATOR)
    user.save(update_fields=["role", "is_active"])
    if had_one and not _maintainers().exists():
        raise Refusal("A site needs a maintainer. Make someone else one first.")
