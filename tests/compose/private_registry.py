"""Debian's docker-registry as a compose service, with TLS from a CA of its own and token login.

HAProxy stands in for the token server: it checks a password, and hands out a token signed here.
"""

import base64
import hashlib
import http.client
import io
import json
import ssl
import subprocess
import tarfile
import time
import urllib.parse

from compose_cluster import NODES, docker, runtime_image, wait_for

HOST = "registry.test"
USER, PASSWORD = "ann", "hunter2"
REPOSITORY = "shop/web"
OCI = "application/vnd.oci.image"

REGISTRY_CONFIG = {
    "version": "0.1",
    "log": {"accesslog": {"disabled": True}, "level": "error"},
    "storage": {"inmemory": {}},
    "http": {"addr": ":443", "tls": {"certificate": "/own/tls.crt", "key": "/own/tls.key"}},
    "auth": {
        "token": {
            "realm": f"https://{HOST}:8443/token",
            "service": HOST,
            "issuer": "tokens",
            "rootcertbundle": "/own/ca.crt",
        }
    },
}
TOKEN_SERVER_CONFIG = f"""
global
  maxconn 100
userlist users
  user {USER} insecure-password {PASSWORD}
frontend tokens
  mode http
  timeout client 10s
  bind :8443 ssl crt /own/tls.pem
  http-request return status 404 if !METH_GET
  http-request auth unless {{ http_auth(users) }}
  http-request return status 200 content-type application/json file /own/token.json
"""


def registry_image():
    recipe = f"""
        FROM {runtime_image()}
        USER root
        RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends docker-registry
    """
    docker("build", "--network=host", "--tag=pinnace:test-registry", "-", stdin=recipe)
    return "pinnace:test-registry"


def packed(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class PrivateRegistry:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.make_certificates()
        self.token = self.sign_token()
        (folder / "token.json").write_text(json.dumps({"token": self.token}))
        (folder / "registry.yml").write_text(json.dumps(REGISTRY_CONFIG))
        (folder / "haproxy.cfg").write_text(TOKEN_SERVER_CONFIG)

    def openssl(self, *words, stdin=None):
        done = subprocess.run(
            ["openssl", *words], cwd=self.folder, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def make_certificates(self):
        new = ("req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "2")
        self.openssl(*new, "-subj", "/CN=Test CA", "-keyout", "ca.key", "-out", "ca.crt")
        self.openssl(
            *(*new, "-subj", f"/CN={HOST}", "-keyout", "tls.key", "-out", "tls.crt"),
            *("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"),
            *("-addext", f"subjectAltName=DNS:{HOST},IP:127.0.0.1"),
        )
        pair = [(self.folder / name).read_text() for name in ("tls.crt", "tls.key")]
        (self.folder / "tls.pem").write_text("".join(pair))

    def sign_token(self):
        def encoded(content):
            return base64.urlsafe_b64encode(content).rstrip(b"=")

        signer = base64.b64encode(self.openssl("x509", "-in", "ca.crt", "-outform", "DER"))
        header = {"typ": "JWT", "alg": "RS256", "x5c": [signer.decode()]}
        access = {"type": "repository", "name": REPOSITORY, "actions": ["pull", "push"]}
        expiry = int(time.time()) + 3600
        claims = {"iss": "tokens", "sub": USER, "aud": HOST, "exp": expiry, "access": [access]}
        body = b".".join(encoded(json.dumps(part).encode()) for part in (header, claims))
        signature = self.openssl("dgst", "-sha256", "-sign", "ca.key", stdin=body)
        return (body + b"." + encoded(signature)).decode()

    def services(self, trusting=NODES):
        """Compose services that run the registry and mount its CA on the `trusting` nodes."""
        registry = {
            "image": registry_image(),
            "command": [
                *("sh", "-c"),
                "haproxy -D -f /own/haproxy.cfg && exec docker-registry serve /own/registry.yml",
            ],
            "volumes": [f"{self.folder}:/own:ro"],
            "ports": ["127.0.0.1::443"],
            "networks": {"default": {"aliases": [HOST]}},
        }
        trust = {"volumes": [f"{self.folder}/ca.crt:/usr/local/share/ca-certificates/test.crt:ro"]}
        return {"registry": registry} | dict.fromkeys(trusting, trust)

    def request(self, method, path, body=None, content_type="application/octet-stream"):
        tls = ssl.create_default_context(cafile=self.folder / "ca.crt")
        connection = http.client.HTTPSConnection(self.address, context=tls, timeout=30)
        try:
            headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            assert response.status < 300, response.read()
            return response
        finally:
            connection.close()

    def is_serving(self):
        try:
            return self.request("GET", "/v2/").status == 200
        except OSError:
            return False

    def push_blob(self, media_type, content):
        location = self.request("POST", f"/v2/{REPOSITORY}/blobs/uploads/").headers["Location"]
        url = urllib.parse.urlsplit(location)
        self.request("PUT", f"{url.path}?{url.query}&digest={digest(content)}", content)
        return {"mediaType": f"{OCI}.{media_type}", "digest": digest(content), "size": len(content)}

    def push_web_image(self, cluster, pages):
        """Pushes the bundled web image with `pages` on top, and returns its name."""
        container = cluster.container_of("registry")
        self.address = docker("port", container, "443").strip()
        wait_for(self.is_serving)
        docker("cp", f"{container}:/usr/local/lib/pinnace/pod-images.tar", self.folder)
        with tarfile.open(self.folder / "pod-images.tar") as bundle:
            config = json.load(bundle.extractfile("web.json"))
            base = bundle.extractfile("web.tar").read()
        layers = [base, packed({f"www/{name}": text.encode() for name, text in pages.items()})]
        config["rootfs"]["diff_ids"] = [digest(layer) for layer in layers]
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{OCI}.manifest.v1+json",
            "config": self.push_blob("config.v1+json", json.dumps(config).encode()),
            "layers": [self.push_blob("layer.v1.tar", layer) for layer in layers],
        }
        path = f"/v2/{REPOSITORY}/manifests/1"
        self.request("PUT", path, json.dumps(manifest), manifest["mediaType"])
        return f"{HOST}/{REPOSITORY}:1"
