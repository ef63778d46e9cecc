"""Asking a review's server what its page would ask."""

import io
import json
import time
from contextlib import contextmanager
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import cv2
import numpy as np
from PIL import Image

import truewhite
from truewhite.color.difference import delta_e2000
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.correction.tiles import linear_values
from truewhite.formats import icc

fetch = build_opener(ProxyHandler({})).open


class Client:
    def __init__(self, url):
        self.url, self.origin = url, url.rsplit("/", 2)[0]

    def call(self, name, **fields):
        with fetch(
            Request(self.url + name, json.dumps(fields).encode(), {"Origin": self.origin})
        ) as response:
            return json.load(response)

    def news(self, until=lambda news: True):
        deadline = time.monotonic() + 120
        while not until(news := self.call("news", since=0, on_screen=[])):
            assert time.monotonic() < deadline, news
            time.sleep(0.03)
        return news

    def photos(self):
        """By name, once all are read and grouped."""
        news = self.news(lambda news: news["isSettled"])
        return {photo["name"]: photo for photo in news["photos"]}

    def picture(self, photo, size="large", side=768, decision=None, look="plain"):
        """In XYZ, as its profile says."""
        decision = decision or photo["decision"] or photo["proposal"]
        fields = {"photo": photo["id"], "size": size, "side": side, "decision": decision, "revision": 0}
        fields["look"] = look
        with fetch(f"{self.url}picture?of={quote(json.dumps(fields))}") as response:
            image = Image.open(io.BytesIO(response.read()))
        encoding = icc.read_profile(image.info["icc_profile"])
        return encoding.decode(np.array(image) / np.float32(255)) @ encoding.to_xyz.T

    def write(self, output, kind="copies", format="tiff", also_replace=False, look="plain"):
        self.call(
            "write",
            kind=kind,
            output=str(output),
            format=format,
            look=look,
            workflow="any",
            also_replace=also_replace,
        )
        return self.news(lambda news: news["writing"]["state"] != "running")["writing"]


@contextmanager
def reviewing(*arguments, **options):
    with truewhite.review(*arguments, **options) as review:
        yield Client(review.url)


def xyz_of(path):
    picture = truewhite.read(path).upright()
    return linear_values(picture, picture.stored()) @ picture.encoding.to_xyz.T


def color_difference(first, second, side=48):
    """The mean CIEDE2000 of two pictures in XYZ, over areas: they differ in size, and so in their detail."""
    scale = side / max(first.shape[:2])
    size = [max(1, round(length * scale)) for length in first.shape[1::-1]]
    means = (
        cv2.resize(each.astype(np.float32), size, interpolation=cv2.INTER_AREA) for each in (first, second)
    )
    return float(delta_e2000(*(xyz_to_lab(each, D65) for each in means)).mean())
