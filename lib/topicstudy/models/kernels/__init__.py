"""The SIMD and Gibbs code. Nothing outside models/ imports it."""
