"""Runs Python filters, tests and lookups for muster.

Ansible loads this as a callback, by which time it has read its settings and can find its collections.
Each line on descriptor 3 is "TALK JSON". ansible-process.ts is the other end, and wire.ts has the form of values.
"""
import base64
import datetime
import json
import os
import select
import signal
import socket
import traceback
from collections.abc import Iterable, Mapping, MutableMapping

import jinja2
from ansible import template
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader
from ansible.plugins.callback import CallbackBase
from ansible.utils.display import Display

if hasattr(template, 'trust_as_template'):
    as_data = str
else:
    # Before 2.19, Ansible evaluates any text that is not marked.
    from ansible.utils.unsafe_proxy import wrap_var as as_data

LOADERS = {'filter': loader.filter_loader, 'test': loader.test_loader, 'lookup': loader.lookup_loader}
ENVIRONMENT = jinja2.Environment()
warnings = []


def decode(value):
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return as_data(value) if isinstance(value, str) else value
    if 'dict' in value:
        return {tuple(decode(key)) if isinstance(key, list) else decode(key): decode(item) for key, item in value['dict']}
    if 'date' in value:
        return datetime.date(*value['date'][:3])
    zone = None if value['offset'] is None else datetime.timezone(datetime.timedelta(seconds=value['offset']))
    return datetime.datetime(*value['datetime'], tzinfo=zone)


def encode(value):
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, bytes):
        return {'bytes': base64.b64encode(value).decode()}
    if isinstance(value, Mapping):
        return {'dict': [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, datetime.datetime):
        offset = None if value.utcoffset() is None else int(value.utcoffset().total_seconds())
        return {'datetime': [*value.timetuple()[:6], value.microsecond], 'offset': offset}
    if isinstance(value, datetime.date):
        return {'date': value.timetuple()[:3]}
    if isinstance(value, tuple):
        return {'tuple': [encode(item) for item in value]}
    return [encode(item) for item in value] if isinstance(value, Iterable) else str(value)


class Link:
    def __init__(self, connection):
        self.connection = connection
        self.unread = bytearray()

    def fileno(self):
        return self.connection.fileno()

    def send(self, talk, message):
        self.connection.sendall(f'{talk} {json.dumps(message)}\n'.encode())

    def receive(self):
        """The messages that are whole after one more read, or None at the end."""
        try:
            data = self.connection.recv(1 << 16)
        except ConnectionError:
            return None
        self.unread += data
        if b'\n' not in data:
            return [] if data else None
        *lines, self.unread = self.unread.split(b'\n')
        return [(talk, json.loads(text)) for talk, text in (line.decode().split(' ', 1) for line in lines)]


class Variables(MutableMapping):
    """The task's variables. muster works each out when it is read, so a plugin gets no secret that it does not ask for."""

    def __init__(self, ask, path=(), known=()):
        self.ask, self.path, self.known = ask, list(path), dict(known)

    def __getitem__(self, name):
        if name not in self.known:
            path = [*self.path, name]
            answer = self.ask({'read': path})
            if 'error' in answer:
                raise AnsibleError(answer['error'])
            if not answer:
                raise KeyError(name)
            self.known[name] = decode(answer['value']) if 'value' in answer else Variables(self.ask, path)
        return self.known[name]

    def __setitem__(self, name, value):
        self.known[name] = value

    def __delitem__(self, name):
        raise AnsibleError('a plugin cannot remove a variable')

    def __iter__(self):
        return iter(dict.fromkeys([*self.ask({'list': self.path}).get('value', []), *self.known]))

    def __len__(self):
        return sum(1 for _ in self)

    def copy(self):
        return Variables(self.ask, self.path, self.known)

    def __deepcopy__(self, _):
        return self.copy()


def find(request, _):
    kind, name = request['kind'], request['name']
    plugin = LOADERS[kind].get(name, class_only=True) if kind == 'lookup' else LOADERS[kind].get(name)
    return None if plugin is None else str(getattr(plugin, '_original_path', name))


def apply(request, variables):
    function = LOADERS[request['kind']].get(request['name']).j2_function
    wanted = getattr(getattr(function, 'jinja_pass_arg', None), 'name', None)
    first = []
    if wanted:
        context = ENVIRONMENT.from_string('').new_context(variables, shared=True)
        first = [{'context': context, 'eval_context': context.eval_ctx, 'environment': ENVIRONMENT}[wanted]]
    return function(*first, decode(request['input']), *decode(request['args']), **decode(request['kwargs']))


def look_up(request, variables):
    files = DataLoader()
    files.set_basedir(request['folder'])
    templar = template.Templar(loader=files, variables=variables)
    plugin = loader.lookup_loader.get(request['name'], loader=files, templar=templar)
    return plugin.run(decode(request['input']), variables=variables, **decode(request['kwargs']))


def outcome(job, request, ask):
    try:
        result = {'value': encode(job(request, Variables(ask)))}
    except (Exception, SystemExit) as error:
        said = str(error) if isinstance(error, AnsibleError) else f'{type(error).__name__}: {error}'
        frames = [[frame.filename, frame.lineno] for frame in traceback.extract_tb(error.__traceback__)]
        result = {'error': said, 'frames': frames}
    result['warnings'] = warnings[:]
    warnings.clear()
    return result


class Server:
    def __init__(self):
        connection = socket.socket(fileno=3)
        connection.setblocking(True)
        connection.set_inheritable(False)
        self.muster = Link(connection)
        self.inbox = []
        self.answers = {}
        self.lookups = {}

    def step(self):
        if self.inbox:
            return self.take(*self.inbox.pop(0))
        ready = select.select([self.muster, *(link for link, _ in self.lookups.values())], [], [])[0]
        for talk, (link, pid) in list(self.lookups.items()):
            if link in ready:
                self.relay(talk, link, pid)
        if self.muster in ready:
            self.inbox = self.muster.receive()
            if self.inbox is None:
                self.stop()

    def take(self, talk, message):
        job = message.get('job')
        for kind, folders in message.get('folders', {}).items():
            for folder in folders:
                LOADERS[kind].add_directory(folder)
        if talk in self.lookups:
            try:
                self.lookups[talk][0].send(talk, message)
            except OSError:
                pass  # Its end is about to be relayed.
        elif job is None:
            self.answers[talk] = message
        elif job == 'lookup':
            self.fork(talk, message)
        else:
            job = {'find': find, 'apply': apply}[job]
            self.muster.send(talk, outcome(job, message, lambda question: self.ask(talk, question)))

    def ask(self, talk, question):
        """A variable may itself need a plugin, so requests are served meanwhile."""
        self.muster.send(talk, question)
        while talk not in self.answers:
            self.step()
        return self.answers.pop(talk)

    def fork(self, talk, request):
        """A lookup may be slow, so it has a process of its own, which holds up no other and can be ended alone."""
        ours, theirs = socket.socketpair()
        pid = os.fork()
        if pid:
            theirs.close()
            self.lookups[talk] = (Link(ours), pid)
            return
        try:
            os.setpgid(0, 0)
            for connection in [ours, self.muster.connection, *(link.connection for link, _ in self.lookups.values())]:
                connection.close()
            self.muster, self.inbox, self.lookups = Link(theirs), [], {}
            # It starts only once muster knows how to end it.
            self.ask(talk, {'pid': os.getpid()})
            self.muster.send(talk, outcome(look_up, request, lambda question: self.ask(talk, question)))
        finally:
            os._exit(0)

    def relay(self, talk, link, pid):
        messages = link.receive()
        for _, message in messages or []:
            self.muster.send(talk, message)
        if messages is None or any('warnings' in message for _, message in messages):
            del self.lookups[talk]
            link.connection.close()
            status = os.waitpid(pid, 0)[1]
            if messages is None:
                how = f'signal {os.WTERMSIG(status)}' if os.WIFSIGNALED(status) else f'status {os.WEXITSTATUS(status)}'
                self.muster.send(talk, {'error': f'its process ended with {how}', 'frames': [], 'warnings': []})

    def stop(self):
        for _, pid in self.lookups.values():
            try:
                os.killpg(pid, signal.SIGTERM)
            except OSError:
                pass  # It has ended already.
        os._exit(0)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = 'stdout'
    CALLBACK_NAME = 'muster_plugins'

    def __init__(self):
        for name in (signal.SIGINT, signal.SIGTERM):
            signal.signal(name, signal.SIG_DFL)
        Display().warning = lambda msg, *_, **__: warnings.append(str(msg))
        Display().error_as_warning = lambda msg, exception, **_: warnings.append(f'{msg or ""} {exception}'.strip())
        server = Server()
        while True:
            server.step()
