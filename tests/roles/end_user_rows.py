from tests.roles.portability_rows import request
from tests.roles.table import Row, humans, reads


def data_right(attempt):
    return Row("ADMIN", attempt, humans_only=True, writes=False)


ROWS = {
    "user.list": reads("ADMIN", lambda api, _: api.query("endUsers", "nodes { user }")),
    "user.data": data_right(lambda api, _: api.query("userData", "user", user="u")),
    "user.memories": data_right(
        lambda api, _: api.query("userData", "memories { totalCount }", user="u")
    ),
    "user.download": humans("ADMIN", lambda api, _: request(api, "GET", "/api/user-data?user=u")),
    "user.erase": humans("ADMIN", lambda api, _: api.mutate("userErase", user="nobody")),
}
