"""An OpenID Connect provider on loopback, which checks the client's secret and PKCE as a real one does."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT, SECRET = "turnmark", "the client's secret"


class Provider(ThreadingHTTPServer):
    """Whoever `claims` describes is signed in there. With none, the visitor declines."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.claims, self.down, self.grants = None, False, {}
        self.env = {
            "TURNMARK_OIDC_ISSUER": self.url,
            "TURNMARK_OIDC_CLIENT_ID": CLIENT,
            "TURNMARK_OIDC_CLIENT_SECRET": SECRET,
            "TURNMARK_OIDC_NAME": "St Elsewhere",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if provider.down:
            self.answer(503, {})
        elif address.path == "/.well-known/openid-configuration":
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            self.answer(
                200, {"issuer": provider.url} | {k: f"{provider.url}/{v}" for k, v in endpoints.items()}
            )
        elif address.path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_urlsafe()
            provider.grants[code] = asked, provider.claims
            outcome = {"code": code} if provider.claims else {"error": "access_denied"}
            self.answer(
                302, {}, Location=f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}"
            )
        else:
            self.answer(404, {})

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked, claims = provider.grants.pop(sent["code"], ({}, None))
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=")
        given = sent["client_secret"], sent["redirect_uri"], proof.decode()
        if given != (SECRET, asked.get("redirect_uri"), asked.get("code_challenge")):
            self.answer(400, {"error": "invalid_grant"})
            return
        usual = {"iss": provider.url, "aud": CLIENT, "exp": int(time.time()) + 60}
        token = jwt.encode(usual | claims, provider.key, "RS256")
        self.answer(200, {"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def answer(self, status, value, **headers):
        self.send_response(status)
        for name, text in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass
