"""Speaking to a real server as a program does."""

import re

import requests


def first_admins_script(server, authority=True):
    """Sign up by the printed link. The session that it gives has the login, and an API token too."""
    link, site = re.search(r"((https?://\S+)/join/\S+)", server.output).groups()
    person = requests.Session()
    person.trust_env, person.verify, person.headers["Origin"] = False, authority, site

    def post(url, **form):
        person.get(url)
        return person.post(url, form | {"csrfmiddlewaretoken": person.cookies["csrftoken"]})

    password = "a long walk by the river"
    post(link, username="ada", password1=password, password2=password)
    token = re.search(r'id="secret" value="(.+?)"', post(f"{site}/account/", label="test").text)[1]
    person.headers["Authorization"] = f"Bearer {token}"
    return person
