"""A model as a formula, code, a workbook or ONNX, and its results as a report."""
