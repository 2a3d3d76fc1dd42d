from tests.harness.users_data import compass_connection


def connection(state="Synchronized", last_sync="2026-01-01T12:00:00Z", last_attempt=None):
    obj = compass_connection(state)
    obj["status"]["connectionStatus"] |= {"lastSync": last_sync, "error": "of the connection"}
    obj["status"]["synchronizationStatus"] = {"lastAttempt": last_attempt, "error": "of the sync"}
    return obj
