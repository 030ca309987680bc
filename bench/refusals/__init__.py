"""The parts of bench/measure-refusals."""
