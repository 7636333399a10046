"""Counts its visits in MariaDB. Replace it with your own."""
from os import environ

import pymysql


def count_visit():
    name = environ["DB_NAME"]
    address = {"host": environ["DB_HOST"], "port": int(environ["DB_PORT"])}
    with pymysql.connect(**address, user=name, password=environ["DB_PASSWORD"], database=name, autocommit=True) as db:
        cursor = db.cursor()
        cursor.execute("CREATE TABLE IF NOT EXISTS visit (id SERIAL)")
        cursor.execute("INSERT INTO visit VALUES ()")
        return cursor.lastrowid


def application(request, respond):
    page = f"Visit {count_visit()}, served by {environ['SERVED_BY']}\n"
    respond("200 OK", [("Content-Type", "text/plain")])
    return [page.encode()]
