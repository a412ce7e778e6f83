"""The Python half of helper-pytorch.R.

For each line on standard input, reads the request in the file that the argument names, replaces
it with the reply, and prints a line. Numbers travel as bytes, so that they arrive exactly.
"""

import ast
import base64
import json
import math
import os
import sys
import traceback

import numpy as np
import torch

WIRE_TYPES = {"logical": "<i4", "integer": "<i8", "double": "<f8", "complex": "<c16"}


def decode(value):
    kind = value["kind"]
    if kind == "null":
        return None
    if kind == "list":
        items = [decode(item) for item in value["items"]]
        return dict(zip(value["names"], items)) if "names" in value else items
    if kind == "character":
        return np.array(value["strings"], dtype=object).reshape(value["shape"]).tolist()
    data = bytearray(base64.b64decode(value["bytes"]))
    if kind == "raw":
        return bytes(data)
    if kind == "tensor":
        dtype = getattr(torch, value["dtype"])
        flat = torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)
        return flat.reshape(value["shape"]).clone().requires_grad_(value["requires_grad"])
    numbers = np.frombuffer(data, WIRE_TYPES[kind]).reshape(value["shape"], order="F")
    return (numbers != 0 if kind == "logical" else numbers).tolist()


def encode_bytes(data):
    return base64.b64encode(data).decode()


def encode_numbers(numbers):
    kind = {"b": "logical", "i": "integer", "u": "integer", "f": "double", "c": "complex"}[
        numbers.dtype.kind
    ]
    return {"kind": kind, "bytes": encode_bytes(numbers.astype(WIRE_TYPES[kind]).tobytes("F"))}


def encode_tensor(tensor):
    values = tensor.detach()
    if values.is_quantized:
        values = values.dequantize()
    values = values.to_dense()
    if values.is_complex():
        values = values.to(torch.complex128)
    elif values.is_floating_point():
        values = values.double()
    return {
        "kind": "tensor",
        "dtype": dtype_name(tensor.dtype),
        "shape": list(tensor.shape),
        "values": encode_numbers(values.numpy(force=True)),
    }


def dtype_name(dtype):
    return str(dtype).removeprefix("torch.")


def encode_sequence(items):
    types = {type(item) for item in items}
    if types == {str}:
        return {"kind": "character", "strings": items}
    if types in ({bool}, {int}, {float}, {int, float}, {complex}):
        return encode_numbers(np.array(items))
    return {"kind": "list", "items": [encode(item) for item in items]}


def encode(value):
    if value is None:
        return {"kind": "null"}
    if isinstance(value, torch.Tensor):
        return encode_tensor(value)
    if isinstance(value, torch.Size):
        return encode_numbers(np.array(value, dtype=np.int64))
    if isinstance(value, torch.dtype):
        return encode(dtype_name(value))
    if isinstance(value, (np.ndarray, np.generic)):
        return encode(value.tolist())
    if isinstance(value, (bytes, bytearray)):
        return {"kind": "raw", "bytes": encode_bytes(value)}
    if isinstance(value, dict):
        items = [encode(item) for item in value.values()]
        return {"kind": "list", "names": [str(key) for key in value], "items": items}
    for scalar_type in (bool, int, float, complex, str):
        if isinstance(value, scalar_type):
            return encode_sequence([scalar_type(value)])
    if isinstance(value, (list, tuple, range)):
        return encode_sequence(list(value))
    raise TypeError(f"cannot return a {type(value).__name__} to R")


def evaluate(code, inputs):
    torch.set_default_dtype(torch.float32)
    torch.set_grad_enabled(True)
    variables = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "np": np, "math": math}
    variables.update(decode(inputs) or {})
    # Under `if`, code may keep the indentation of the R string that holds it.
    lines = [line for line in code.splitlines() if line.strip()]
    indented = lines and lines[0][0].isspace()
    body = ast.parse("if True:\n" + code).body[0].body if indented else ast.parse(code).body
    last = body.pop().value if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "<test>", "exec"), variables)
    return last and eval(compile(ast.Expression(last), "<test>", "eval"), variables)


def serve(path):
    # What the code under test prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for _ in sys.stdin:
        with open(path, encoding="utf-8") as file:
            request = json.load(file)
        try:
            reply = {"value": encode(evaluate(request["code"], request["inputs"]))}
        except Exception as error:
            reply = {"error": "".join(traceback.format_exception_only(error)).strip()}
        with open(path, "w", encoding="utf-8") as file:
            json.dump(reply, file)
        print("done", file=replies, flush=True)


serve(sys.argv[1])
