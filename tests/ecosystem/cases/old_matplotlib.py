import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from running import judged_by


@judged_by("2024")
def canvas_bytes():
    figure = plt.figure(figsize=(3, 2), dpi=1, facecolor="orange")
    figure.canvas.draw()
    return figure.canvas.tostring_rgb().hex(), figure.canvas.get_renderer().tostring_rgb().hex()


@judged_by("2022")
def colour_maps():
    from matplotlib import cm, colors

    yield cm.get_cmap("jet")(0.3), plt.cm.get_cmap("tab10", 4).N, cm.get_cmap().name
    for colour in "red", "blue":
        cm.register_cmap("mine", colors.ListedColormap([colour]))
        plt.register_cmap(cmap=colors.ListedColormap([colour], "named"))
        yield plt.get_cmap("mine")(0), plt.get_cmap("named")(0)


@judged_by("2022")
def axes_with_a_projection():
    figure = plt.figure()
    axes = figure.gca(projection="3d")
    yield axes.name, figure.gca(projection="3d") is axes, plt.gca(projection="3d") is axes, len(figure.axes)
    yield axes.w_xaxis is axes.xaxis, axes.w_yaxis is axes.yaxis, axes.w_zaxis is axes.zaxis
    yield plt.figure().gca(polar=True).name


@judged_by("2022")
def seaborn_styles():
    for style in "seaborn", "seaborn-whitegrid", ["seaborn-paper", "ggplot"]:
        with matplotlib.rc_context():
            plt.style.use(style)
            yield [matplotlib.rcParams[name] for name in ("axes.facecolor", "axes.grid", "lines.linewidth")]


@judged_by("2022")
def small_things():
    figure, axes = plt.subplots()
    figure.canvas.set_window_title("loss")
    plt.grid(b=True)
    line = plt.plot_date([1, 2], [3, 4], label="a")[0]
    yield (
        figure.canvas.get_window_title() == figure.canvas.manager.get_window_title(),
        line.get_marker(),
        type(axes.xaxis.get_major_locator()).__name__,
    )
    tick = axes.xaxis.get_major_ticks()[0]
    yield len(axes.legend().legendHandles), tick.label is tick.label1, tick.gridline.get_visible()


@judged_by("2019")
def keywords_of_3_0():
    from matplotlib import cbook, mlab

    matplotlib.use("agg", warn=False)
    axes = plt.figure().gca()
    yield plt.hist([0, 1, 1], 2, normed=True)[0], axes.hist([0, 1, 1], 2, normed=0)[0], cbook.iterable(1)
    yield mlab.normpdf(np.arange(3), 1, 2), plt.annotate(s="a", xy=(0, 0)).get_text()
    axes.set_xscale("log", basex=2, nonposx="clip")
    axes.set_yscale("log", basey=3, nonposy="clip")
    yield axes.xaxis.get_transform().base + 0.0, axes.yaxis.get_transform().base + 0.0


@judged_by("2021")
def loose_calls():
    figure = plt.figure()
    yield plt.subplot(2.0, np.ceil(1.5), 3).get_position().bounds, plt.subplot("221").is_first_row()
    bar = plt.colorbar(plt.cm.ScalarMappable())
    yield len(figure.axes), bar.mappable.get_clim()
    for labels in "ab", "abcd":
        plt.xticks([1, 2, 3], list(labels))
        figure.canvas.draw()
        yield [label.get_text() for label in plt.gca().get_xticklabels()]
    line = plt.plot([0])[0]
    line.set_data(1, 2)
    yield line.get_xydata()


@judged_by("2021")
def saving():
    from PIL import Image

    figure = plt.figure(figsize=(1, 1))
    figure.savefig("a.png", dpi=4, figsize=(9, 9), papertype="a4", quality=3, facecolor="red")
    figure.savefig("a.jpg", dpi=8, quality=7)
    return Image.open("a.png").convert("RGB"), sorted(Image.open("a.jpg").quantization[0])[:3]


@judged_by("2021")
def artists():
    from matplotlib import cbook, patches

    axes = plt.figure().gca()
    lines = axes.plot([1], [2], [3], [4], [5], [6])
    yield (
        axes.lines.pop(0) is lines[0],
        axes.lines.remove(lines[2]),
        len(axes.lines),
        axes.lines.clear(),
        len(axes.lines),
    )
    yield patches.Polygon([[0, 0], [1, 1], [0, 1]], False).get_xy().tolist()[-1] == [0, 1]
    yield patches.Ellipse((0, 0), 1, 2, 30).angle + 0.0, patches.Rectangle((0, 0), 1, 2, 40).angle + 0.0
    axes.set_yscale("symlog", linthreshy=0.5)
    yield (
        axes.yaxis.get_transform().linthresh,
        len(plt.stem([1], use_line_collection=True)),
        cbook._check_in_list([1], a=1),
    )
