"""Which distribution an import means. A name that is not here is never guessed."""

from __future__ import annotations

#: Modules whose distribution has the same name.
_SAME_NAME = """
    accelerate addict ai2thor aiohttp albumentations allennlp annoy antialiased_cnns anytree appdirs argcomplete ase
    astor astropy attrdict audioread av axial_positional_embedding basicsr beartype bert_score bidict bitarray
    bitsandbytes blessed blobfile blosc bokeh boto3 botocore braceexpand cachetools captum catboost cffi chardet
    cityscapesscripts clearml click cloudpickle colorama coloredlogs colorlog comet_ml configargparse conllu
    contextlib2 cvxopt cvxpy cvxpylayers cycler cython cytoolz dacite dask dataclasses_json datasets decorator decord
    deepdish deepspeed descartes dgl diffusers dill dm_control dm_env docopt docstring_parser dominate dotmap e3nn
    easydict editdistance efficientnet_pytorch einops ema_pytorch emoji ete3 evaluate face_alignment facenet_pytorch
    facexlib fairscale fastai fastapi fastdtw fastprogress filelock filterpy fiona fire flair flask flask_cors
    flatten_dict flow_vis fsspec ftfy funcy future fuzzywuzzy fvcore g2p_en gdown gensim geomloss geoopt geopandas
    geopy glob2 gluonts gpustat gpytorch gradio graphviz gurobipy gym gymnasium h5py hdbscan hdf5storage hickle higher
    hjson html5lib httpx huggingface_hub humanfriendly humanize hyperopt hyperpyyaml icecream igraph ijson
    imagecorruptions imagehash imageio imageio_ffmpeg imagesize imgaug imutils inflect inflection iopath ipdb
    ipywidgets jamo jax jieba jinja2 jiwer joblib json5 jsonargparse jsonlines jsonpickle jsonschema kaldi_io kaldiio
    keras kmeans_pytorch kneed kornia langdetect langid librosa lifelines lightgbm lightly lightning line_profiler
    linear_attention_transformer lmdb local_attention loguru logzero loralib lpips lvis lxml lz4 mako markdown mat73
    matplotlib medpy memory_profiler meshio mido mir_eval ml_collections mlflow mmcv mmengine monai more_itertools
    motmetrics moviepy mpi4py mpmath msgpack mujoco multiprocess munch munkres music21 mxnet natsort netCDF4 networkx
    nflows nibabel ninja nlpaug nltk nni nose num2words numba numexpr numpy ogb omegaconf onnx onnxruntime open3d
    openai openpyxl opt_einsum optuna ordered_set orjson ortools overrides packaging pandas paramiko parmap parse
    pathos patsy peft performer_pytorch pesq pettingzoo phonemizer piq plotly plotnine plyfile polars portalocker
    prefetch_generator pretrainedmodels pretty_midi prettytable progress psutil ptflops pudb pyaml pyarrow pybullet
    pyclipper pycocotools pydantic pydicom pydot pydub pyfaidx pyfiglet pygame pyglet pygments pygsp pyhocon
    pyloudnorm pymatgen pymeshlab pymongo pynvml pyod pyparsing pypinyin pyproj pyquaternion pyrender pyroomacoustics
    pysam pystoi pytest python_speech_features pytorch_fid pytorch_lightning pytorch_metric_learning
    pytorch_model_summary pytorch_msssim pytorch_pretrained_bert pytorch_ranger pytorch_tabnet pytorch_transformers
    pytorch_warmup pytorch_wavelets pytorchcv pytorchvideo pytz pyvista pyworld qpth rank_bm25 rapidfuzz rasterio ray
    rdkit redis reformer_pytorch regex requests resampy retrying rich rotary_embedding_torch rouge rouge_score rtree
    runstats sacrebleu sacred sacremoses safetensors scanpy scipy seaborn sed_eval segmentation_models_pytorch
    sentence_transformers sentencepiece seqeval setproctitle setuptools shap shapely shortuuid SimpleITK simplejson
    six smart_open smplx sortedcontainers sounddevice soundfile soxr spacy speechbrain sqlalchemy sqlitedict
    stable_baselines3 stanza statsmodels streamlit submitit subword_nmt svgwrite sympy tables tabulate tenacity
    tensorboard tensorboard_logger tensorboardX tensorflow tensorly tensorpack termcolor terminaltables test_tube
    textblob textdistance textgrid texttable tgt thop tifffile tiktoken timm tinydb tokenizers toml tomli toolz torch
    torch_cluster torch_complex torch_ema torch_fidelity torch_geometric torch_optimizer torch_pruning torch_scatter
    torch_sparse torchattacks torchaudio torchcontrib torchdiffeq torcheval torchfile torchgeometry torchinfo torchio
    torchlibrosa torchmetrics torchnet torchprofile torchsde torchstat torchsummary torchtext torchtoolbox torchtyping
    torchvision torchviz tornado tqdm transformers transforms3d treelib trimesh tslearn ttach typeguard typer
    typing_extensions ujson unidecode urllib3 uvicorn validators vector_quantize_pytorch visdom vit_pytorch vtk wandb
    webdataset werkzeug wfdb wget wilds word2number wordcloud x_transformers xarray xgboost xlrd xlsxwriter xlwt
    xmltodict xxhash yacs yapf zarr zstandard
"""
_OTHER_NAME = """
    _jsonnet=jsonnet absl=absl-py attr=attrs Bio=biopython bs4=beautifulsoup4 cleanfid=clean-fid
    community=python-louvain cv2=opencv-python Cython=cython dateutil=python-dateutil dotenv=python-dotenv
    faiss=faiss-cpu ffmpeg=ffmpeg-python gin=gin-config git=gitpython google.protobuf=protobuf GPUtil=gputil
    hydra=hydra-core ignite=pytorch-ignite imblearn=imbalanced-learn IPython=ipython Levenshtein=levenshtein
    mcubes=pymcubes mpl_toolkits=matplotlib nrrd=pynrrd nuscenes=nuscenes-devkit open_clip=open-clip-torch
    OpenEXR=openexr OpenGL=pyopengl ot=pot parselmouth=praat-parselmouth past=future PIL=pillow
    pkg_resources=pkg-resources png=pypng pptx=python-pptx progressbar=progressbar2 pylab=matplotlib pyro=pyro-ppl
    pytorch_grad_cam=grad-cam pywt=pywavelets ruamel.yaml=ruamel-yaml skfmm=scikit-fmm skimage=scikit-image
    sklearn=scikit-learn skmultilearn=scikit-multilearn skopt=scikit-optimize skvideo=scikit-video
    tap=typed-argument-parser torch.utils.tensorboard=tensorboard torchcrf=pytorch-crf umap=umap-learn yaml=pyyaml
    zmq=pyzmq
"""
DISTRIBUTIONS = {module: module.lower().replace("_", "-") for module in _SAME_NAME.split()}
DISTRIBUTIONS.update(entry.partition("=")[::2] for entry in _OTHER_NAME.split())


def distribution_of(module: str) -> str | None:
    while module and module not in DISTRIBUTIONS:
        module = module.rpartition(".")[0]
    return DISTRIBUTIONS.get(module)
