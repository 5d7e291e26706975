"""Files as text with locators: conversion in worker processes, caching and diffs."""
