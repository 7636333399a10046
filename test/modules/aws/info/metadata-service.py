"""A stand-in for IMDSv2. It runs only inside a test host, whose network namespace is its own."""

import gzip
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKEN = "AQAEAstand-in=="
MAC = "meta-data/network/interfaces/macs/0a:1b:2c:3d:4e:5f"
FILES = {
    "meta-data/ami-id": "ami-0123456789abcdef0",
    "meta-data/instance-id": "i-0123456789abcdef0",
    "meta-data/instance-type": "t3.micro",
    "meta-data/hostname": "ip-10-0-0-4.ec2.internal",
    "meta-data/local-ipv4": "10.0.0.4",
    "meta-data/public-ipv4": "192.0.2.4",
    "meta-data/security-groups": "web\nssh",
    "meta-data/block-device-mapping/root": "/dev/sda1",
    "meta-data/placement/availability-zone": "eu-west-1a",
    "meta-data/events/maintenance/scheduled": "[]",
    "meta-data/iam/info": json.dumps({"Code": "Success", "InstanceProfileArn": "arn:aws:iam::123456789012:instance-profile/web"}),
    "meta-data/iam/security-credentials/web-role": json.dumps({"AccessKeyId": "ASIASTANDIN", "SecretAccessKey": "stand-in-secret-key", "Token": "stand-in-session-token"}),
    "meta-data/tags/instance/Name": "web {{ 1 + 1 }} $(id)",
    "meta-data/tags/instance/cost-centre": "7",
    "meta-data/public-keys/0/openssh-key": "ssh-ed25519 AAAA deploy\n",
    f"{MAC}/security-group-ids": "sg-1\nsg-2",
    f"{MAC}/local-ipv4s": "10.0.0.4\n10.0.0.5",
    "dynamic/instance-identity/document": json.dumps({"accountId": "123456789012", "region": "eu-west-1", "kernelId": None}),
    "user-data": gzip.compress("#!/bin/sh\necho é\n".encode()),
}


def content(path):
    if path == "meta-data/public-keys/":
        return "0=deploy"
    if path.rstrip("/") in FILES:
        return FILES[path.rstrip("/")]
    folder = path.rstrip("/") + "/"
    below = [name.removeprefix(folder).partition("/") for name in FILES if name.startswith(folder)]
    return "\n".join(dict.fromkeys(name + slash for name, slash, _ in below)) or None


class Handler(BaseHTTPRequestHandler):
    def do_PUT(self):
        self.reply(200 if self.headers["X-aws-ec2-metadata-token-ttl-seconds"] else 400, TOKEN)

    def do_GET(self):
        body = content(self.path.removeprefix("/latest/"))
        self.reply(401 if self.headers["X-aws-ec2-metadata-token"] != TOKEN else 200 if body else 404, body or "")

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())


server = HTTPServer(("169.254.169.254", 80), Handler)
open("/run/metadata.ready", "w").close()
server.serve_forever()
