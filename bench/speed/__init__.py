"""The parts of bench/measure-speed."""
