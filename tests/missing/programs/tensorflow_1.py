"""TensorFlow 1 as a logger and a holder of settings. Runs on Python 3.7."""

import glob
import pickle
import struct

import numpy as np
import tensorflow as tf
from results import finish, note


def events(folder):
    """Each record is a length, a checksum, the message and a checksum."""
    (path,) = glob.glob(folder + "/events.out.tfevents.*")
    with open(path, "rb") as file:
        while True:
            head = file.read(12)
            if not head:
                return
            event = tf.Event.FromString(file.read(struct.unpack("<Q", head[:8])[0]))
            file.read(4)
            if event.HasField("summary"):
                yield event.step, event.summary.SerializeToString().hex()


def logged():
    writer = tf.compat.v1.summary.FileWriter("logs")
    writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=0.5)]), 7)
    image = tf.Summary.Image(encoded_image_string=b"png", height=2, width=3)
    writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="image/0", image=image)]).SerializeToString())
    histogram = tf.HistogramProto(min=0, max=1, num=3, sum=2, sum_squares=1.5)
    histogram.bucket_limit.append(1.0)
    histogram.bucket.append(3)
    summary = tf.Summary()
    summary.value.add(tag="weights", histo=histogram)
    writer.add_summary(summary, global_step=np.int64(9))
    writer.flush()
    return list(events("logs"))


def settings():
    return tf.contrib.training.HParams(epochs=5, rate=0.1, on=True, name="a", sizes=[1, 2], pair=(0.5, 1.0), other=None)


def changed(method, *arguments):
    made = settings()
    getattr(made, method)(*arguments)
    return made.to_json(sort_keys=True)


def files():
    tf.gfile.MakeDirs("a/b")
    with tf.gfile.GFile("a/b/text", "wb") as file:
        file.write("é\r\nb\n".encode())
    with tf.gfile.Open("a/b/text") as file:
        return list(file), tf.gfile.Exists("a/b"), tf.gfile.Glob("a/*/t*"), tf.gfile.ListDirectory("a")


note("events", logged)
note("files", files)
note("verbosity", lambda: (tf.logging.set_verbosity(tf.logging.INFO), tf.logging.get_verbosity(), tf.logging.WARN))
note("text", lambda: (str(settings()), repr(settings()), "rate" in settings(), settings().get("none", 3)))
note("pickle", lambda: pickle.loads(pickle.dumps(settings())).values())
TEXTS = (
    "|epochs=7|epochs=7.5|rate=1|rate=1e-3, on=False|on=0|on=no|on=true,|name=b c/d.txt|name=|sizes=[3,4, 5]|sizes=3"
    "|epochs=[3]|sizes[0]=3|unknown=1|epochs=1,epochs=2|epochs|pair=[1,2]|other=1|epochs = 3 ,name= x"
)
for text in TEXTS.split("|"):
    note("parse " + text, lambda text=text: changed("parse", text))
for name in "epochs", "rate", "on", "name", "sizes", "other", "unknown":
    for value in 2, 2.5, False, "x", [3]:
        note(f"set {name} {value}", lambda name=name, value=value: changed("set_hparam", name, value))
note("json", lambda: changed("parse_json", '{"rate": 2, "sizes": [9]}'))
note("add", lambda: changed("add_hparam", "depth", 3))
note("add twice", lambda: changed("add_hparam", "rate", 3))
note("add empty", lambda: changed("add_hparam", "depth", []))
note("delete", lambda: changed("del_hparam", "rate"))
finish()
