"""Puts the raw rows that commit 0751c8a wrote into a SQLite file or a DynamoDB table, without importing searchport.

The JSON files stand for stores that people already have. Never edit them or write them again to make a test pass.
"""

import base64
import json
import math
import sqlite3
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).parent


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def sqlite_rows():
    """Each is (group, name, version, expiry, bytes). JSON has no infinity, so the file holds null for it."""
    return [
        (row["grp"], row["name"], row["version"], row["expires"] or math.inf, base64.b64decode(row["data"]))
        for row in read("sqlite")["rows"]
    ]


def dynamodb_items():
    return [
        {name: {"B": base64.b64decode(value["B"])} if "B" in value else value for name, value in item.items()}
        for item in read("dynamodb")["items"]
    ]


def into_sqlite(folder):
    """Makes the store's file in a data folder."""
    stored = read("sqlite")
    with closing(sqlite3.connect(folder / stored["file"])) as db, db:
        db.execute(f"PRAGMA journal_mode = {stored['journal_mode']}")
        for statement in stored["schema"]:
            db.execute(statement)
        db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?)", sqlite_rows())


def into_dynamodb(dynamodb, table):
    """Makes a table of this name, through a botocore client."""
    dynamodb.create_table(TableName=table, BillingMode="PAY_PER_REQUEST", **read("dynamodb")["table"])
    for item in dynamodb_items():
        dynamodb.put_item(TableName=table, Item=item)
