"""What the one masking function hides, and what it leaves."""

import pytest

from cockpit.base.files.secrets import MASK, mask, mask_all

# The keys are put together here, so that no scanner takes this file for a leak.
KEYS = [
    "sk-ant-" + "api03-" + "a1B2" * 10,
    "sk-proj-" + "a1B2" * 10,
    "ghp_" + "a1B2" * 9,
    "github_pat_" + "a1B2" * 12,
    "AKIA" + "A1B2" * 4,
    "AIza" + "a1B2c" * 7,
    "sk_live_" + "a1B2" * 6,
    "xoxb-" + "1234-5678-" + "aB" * 12,
    "gsk_" + "a1B2" * 13,
    "GOCSPX-" + "a1B2" * 7,
    "glpat-" + "a1B2" * 5,
    "glpat-" + "QwertYuiopAsdfgHjklz",
    "ghp_" + "AbcdefGhijkl" * 3,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl-_x",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_providers_key_is_masked_whole_with_no_word_about_it(key):
    assert mask(f"Try {key}, then `{key}`.") == f"Try {MASK}, then `{MASK}`."


@pytest.mark.parametrize(
    "text",
    [
        "curl -H 'Authorization: Bearer @' https://shop.example.invalid",
        '{"Authorization": "Basic @"}',
        "send bearer @ along",
        "STRIPE_KEY=@ npm start",
        "KEY=@",
        "export DB_PASS='@'",
        "PGPASSWORD=@ psql",
        "Use password=@",
        "The password is @",
        "https://shop.example.invalid/?access_token=@&page=2",
        '{"apiKey": "@", "page": 2}',
        "client_secret: @",
        "deploy --api-key @ --yes",
        "curl -s -u admin:@ https://shop.example.invalid",
        "curl https://shop.example.invalid \\\n  --user 'admin:@'",
        "mysql -uroot -p@ shop",
        "mysql -u root \\\n  -p@",
        "SECRET_KEY_BASE=@ rails server",
        "DB_PASSWORD_PROD=@",
        "Server=db;Uid=sa;PWD=@",
        "db_pass=@",
        "BASIC_AUTH=admin:@",
        "define('DB_PASSWORD', '@');",
        'curl -d "{\\"password\\": \\"@\\"}"',
        'os.environ["API_KEY"] = "@"',
        "**Password:** `@` for staging",
        "The password for staging is @",
        "API key: @",
        "- name: DB_PASSWORD\n  value: @",
        "CREATE USER shop WITH PASSWORD '@';",
        "sshpass -p @ ssh db",
        "docker login -u robin -p @",
        "mysqldump -h db -p'@' shop",
    ],
)
def test_a_secret_is_known_by_the_words_around_it(text):
    masked = mask(text.replace("@", "plum-otter-42"))
    assert masked == text.replace("@", MASK)
    assert mask(masked) == masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgres://shop:p@ss@db:5432/shop", f"postgres://shop:{MASK}@db:5432/shop"),
        ("Run psql postgres://shop:plum-ot…", f"Run psql postgres://shop:{MASK}…"),
        ("Run TOKEN='plum ot… (4m)", f"Run TOKEN='{MASK}… (4m)"),
        ("redis://:otter@cache", f"redis://:{MASK}@cache"),
        ("PASSWORD=o&t(t);er\nPORT=1", f"PASSWORD={MASK}\nPORT=1"),
        ("postgres://shop:plum/otter@db/shop", f"postgres://shop:{MASK}@db/shop"),
        ("smtp://robin@shop.invalid:otter@mail", f"smtp://robin@shop.invalid:{MASK}@mail"),
        ("curl -u 'admin:plum otter' db", f"curl -u 'admin:{MASK}' db"),
        ("/map?key=Plum4Otter2Fig&zoom=2", f"/map?key={MASK}&zoom=2"),
        ('PASSWORD="plum otter"', f'PASSWORD="{MASK}"'),
        ("db:\n  password: otters\n  port: 1", f"db:\n  password: {MASK}\n  port: 1"),
        (
            "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "MIIE\n" * 9,
            "-----BEGIN RSA PRIVATE" + f" KEY-----\n{MASK}",
        ),
    ],
)
def test_secrets_of_other_shapes(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Reverted 8f17957a0c3be1d2a4f5968778695a4b3c2d1e0f and commit=8f17957",
        "thread 3f2b8c1e-9d4a-4f6b-8a7c-1e2d3c4b5a69",
        "max_tokens=4096, sorted(rows, key=length)",
        "token = read_token(path2)",
        "connect(token=token, password=self.password)",
        "password: string",
        "TOKEN_FILE=token.txt KEY_LENGTH=2048 PWD=/srv/shop",
        "cache_key=8f17957a0c3be1d2a4f5968778695a4b3c2d1e0f",
        "--- PASS: TestCart2",
        "http://localhost:5173/node_modules/vite@5",
        "The token is expired. Basic usage: bearer tokens only.",
        "TOKEN=$TOKEN API_KEY=${KEY} SECRET=<yours>",
        "mkdir -p build && git push -u origin main:main",
        "mysql -uroot -p shop",
        "https://shop.example.invalid:8443/users/@robin",
        "git@example.invalid:shop/shop.git",
        "the task-with-a-long-name-of-42-letters",
    ],
)
def test_what_is_no_secret_stays(text):
    assert mask(text) == text


def test_every_text_of_a_record_is_masked():
    assert mask_all({"a": [1, {"b": "token=otter"}]}) == {"a": [1, {"b": f"token={MASK}"}]}
